#!/usr/bin/env python3
"""Times parity beside Playwright, and prints a Markdown table. docs/performance.md has the method.

Needs npm, apt-get, dpkg-deb and Chromium's headless shell. Inputs are fetched into --work.
"""

import argparse
import shutil
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import edits
from harness import ROOT, Bench, Row, Timed


def page_count(site: Path) -> int:
    return len(list(site.rglob("*.html")))


def release(bench: Bench, run: Path) -> Iterator[Row]:
    old, new = (bench.site(f"node_modules/{side}-admin", run / side) for side in ("old", "new"))
    peer = bench.playwright(run, old, new, count_recording=True)
    yield f"SB Admin 2, {page_count(new)} pages, from nothing", peer, bench.parity(run, old, new)


def one_page(bench: Bench, run: Path) -> Iterator[Row]:
    old, new = (bench.site("manual", run / side, 100) for side in ("old", "new"))
    # The page of median size, since capturing it is most of parity's time.
    pages = sorted(new.rglob("*.html"), key=lambda page: page.stat().st_size)
    page = pages[len(pages) // 2]
    bench.parity(run, old, new)
    page.write_bytes(page.read_bytes().replace(b"</h1>", b" changed</h1>", 1))
    peer = bench.playwright(run, old, new, count_recording=False)
    yield f"Python manual, {len(pages)} pages, one changed, warm", peer, bench.parity(run, old, new)


def long_pages(bench: Bench, run: Path) -> Iterator[Row]:
    site = bench.site("manual", run / "site")
    for page in site.rglob("*.html"):
        if page.parent.name not in ("tutorial", "howto"):
            page.unlink()
    peer = bench.playwright(run, site, None, count_recording=True)
    name = f"Python manual's tutorial and howto, {page_count(site)} pages, one side from nothing"
    yield name, peer, bench.parity(run, site, site)


def counter(bench: Bench, run: Path) -> Iterator[Row]:
    for nodes in (10_000, 100_000):
        site = run / str(nodes) / "site"
        site.mkdir(parents=True)
        # A row has ten elements and nine texts.
        rows = "".join("<tr>" + f"<td>{row}" * 9 for row in range(nodes // 19))
        (site / "index.html").write_text(
            f'<!doctype html><b id="at" style="position: fixed; top: 0; right: 0"></b><table>{rows}</table>'
            "<script>onscroll = () => (at.textContent = scrollY)</script>"
        )
        name = f"A table of {nodes:,} nodes, with a counter that follows the scroll"
        yield name, None, bench.parity(site.parent, site, site)


def demo(bench: Bench, run: Path) -> Iterator[Row]:
    shutil.copytree(ROOT / "seeds/inbox", run / "app/seeds/inbox")
    shutil.copy(ROOT / "parity.toml", run / "app")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@localhost"]
    for command in (["init", "-q", "-b", "main"], ["add", "-A"], [*identity, "commit", "-qm", "demo"]):
        subprocess.run(["git", *command], cwd=run / "app", check=True)
    timed = bench.parity_in(run, "--config", run / "app/parity.toml")
    yield "The demo in its eight profiles, one side from nothing", None, timed


def scale(bench: Bench, run: Path) -> Iterator[Row]:
    for count in (53, 530):
        folder = run / str(count)
        old, new = (bench.site("manual", folder / side, count) for side in ("old", "new"))
        for state in ("from nothing", "warm"):
            yield (
                f"Python manual, {page_count(new)} pages, unchanged, {state}",
                None,
                bench.parity(folder, old, new),
            )


PARTS: dict[str, Callable[[Bench, Path], Iterator[Row]]] = {
    "release": release,
    "one-page": one_page,
    "shared-sheet": edits.shared_sheet,
    "story": edits.story,
    "lazy-route": edits.lazy_route,
    "one-bundle": edits.one_bundle,
    "handler": edits.handler,
    "next": edits.next_readme,
    "view": edits.view,
    "long-pages": long_pages,
    "counter": counter,
    "demo": demo,
    "scale": scale,
}


def cell(samples: list[Timed]) -> str:
    times = [sample.seconds for sample in samples]
    spread = f" ({min(times):.1f} to {max(times):.1f})" if len(times) > 1 else ""
    return f"{statistics.median(times):.2f} s{spread}; {samples[-1].note}" if samples else ""


def line(rows: tuple[Row, ...]) -> str:
    peer, ours = [row[1] for row in rows if row[1]], [row[2] for row in rows]
    medians = [statistics.median(sample.seconds for sample in samples) for samples in (peer, ours) if samples]
    ratio = f"{medians[0] / medians[1]:.1f}x" if peer else ""
    peaks = [max(sample.peak_mb.get(name, 0) for sample in ours) for name in ("parity", "worker")]
    memory = " / ".join(f"{peak:.0f} MB" if peak else "-" for peak in peaks)
    return f"| {rows[0][0]} | {cell(peer)} | {cell(ours)} | {ratio} | {memory} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)} (default: all)")
    parser.add_argument("--parity", type=Path, default=ROOT / "target/release/parity")
    parser.add_argument("--browser", default=shutil.which("chromium-headless-shell"))
    parser.add_argument("--work", type=Path, default=ROOT / "target/bench")
    parser.add_argument("--repeat", type=int, default=1, help="give the median of this many runs")
    parser.add_argument("--pages", type=int, help="at most this many pages a site, to try the benchmark")
    parser.add_argument("--no-playwright", action="store_true", help="time parity alone")
    parser.add_argument("--no-explore", action="store_true", help="give parity that flag")
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    if not options.parity.exists() or not options.browser:
        parser.error(
            "run `cargo build --release` and install chromium-headless-shell, or give --parity and --browser"
        )

    work, binary = options.work.resolve(), options.parity.resolve()
    flags = ["--no-explore"] if options.no_explore else []
    bench = Bench(work, binary, options.browser, options.pages, not options.no_playwright, flags)
    bench.fetch()
    print("| Work | Playwright | parity | Faster by | Peak memory, parity / worker |\n|---|---|---|---|---|")
    for part in options.parts or PARTS:
        repeats = []
        for _ in range(options.repeat):
            with tempfile.TemporaryDirectory() as run:
                repeats.append(list(PARTS[part](bench, Path(run))))
        for rows in zip(*repeats, strict=True):
            print(line(rows), flush=True)


if __name__ == "__main__":
    main()
