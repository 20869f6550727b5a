#!/usr/bin/env python3
"""Times parity beside Playwright, and prints a Markdown table. docs/performance.md has the method.

Needs npm, apt-get, dpkg-deb and Chromium's headless shell. Inputs are fetched into --work.
"""

import argparse
import json
import os
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WORKERS = "2"
PACKAGES = [
    "@playwright/test@1",
    "sirv@3",
    "old-admin@npm:startbootstrap-sb-admin-2@4.1.3",
    "new-admin@npm:startbootstrap-sb-admin-2@4.1.4",
]


@dataclass
class Timed:
    seconds: float
    note: str
    peak_mb: dict[str, float] = field(default_factory=dict)


Row = tuple[str, Timed | None, Timed]


def own_peaks(pid: int) -> Iterator[tuple[str, float]]:
    """The peak resident memory of parity and of its workers, without their browsers."""
    process = Path(f"/proc/{pid}")
    try:
        status = dict(line.split(":", 1) for line in (process / "status").read_text().splitlines())
        arguments = (process / "cmdline").read_bytes().split(b"\0")
        children = " ".join(file.read_text() for file in process.glob("task/*/children")).split()
        peak = int(status["VmHWM"].split()[0]) / 1024
    except (OSError, KeyError):
        return  # It ended meanwhile.
    if arguments[1:2] == [b"worker"]:
        yield "worker", peak
        return
    if arguments[1:2] == [b"run"]:
        yield "parity", peak
    for child in children:
        yield from own_peaks(int(child))


def cpu_seconds() -> float:
    """The time that this machine's cores have been busy. A sandbox's processes are not our children."""
    user, nice, system = Path("/proc/stat").read_text().split()[1:4]
    return (int(user) + int(nice) + int(system)) / os.sysconf("SC_CLK_TCK")


@dataclass
class Bench:
    work: Path
    binary: Path
    browser: str
    pages: int | None
    with_playwright: bool

    def fetch(self) -> None:
        shutil.copytree(ROOT / "benches/playwright", self.work, dirs_exist_ok=True)
        if not (self.work / "node_modules").exists():
            (self.work / "package.json").write_text("{}")
            subprocess.run(
                ["npm", "install", "--silent", "--ignore-scripts", *PACKAGES], cwd=self.work, check=True
            )
        if not (self.work / "manual").exists():
            packages = ["python3.11-doc", "libjs-jquery", "libjs-underscore", "libjs-sphinxdoc"]
            subprocess.run(["apt-get", "-qq", "download", *packages], cwd=self.work, check=True)
            for package in self.work.glob("*.deb"):
                subprocess.run(["dpkg-deb", "-x", package, self.work / "debian"], check=True)
            manual = self.work / "debian/usr/share/doc/python3.11/html"
            subprocess.run(["cp", "-RL", manual, self.work / "manual"], check=True)

    def site(self, source: str, to: Path, count: int | None = None) -> Path:
        """A copy of a site that keeps `count` pages, spread evenly over it."""
        shutil.copytree(self.work / source, to, ignore=shutil.ignore_patterns("node_modules"))
        pages = sorted(to.rglob("*.html"))
        count = min(count or len(pages), self.pages or len(pages), len(pages))
        for page in set(pages) - {pages[index * len(pages) // count] for index in range(count)}:
            page.unlink()
        return to

    def parity(self, run: Path, old: Path, new: Path) -> Timed:
        return self.parity_in(run, "--base-build", old, "--candidate-build", new)

    def parity_in(self, run: Path, *arguments: str | Path) -> Timed:
        command = [self.binary, "run", *arguments]
        peaks: dict[str, float] = {}
        done = threading.Event()

        def watch(pid: int) -> None:
            while not done.wait(0.1):
                for name, peak in own_peaks(pid):
                    peaks[name] = max(peaks.get(name, 0), peak)

        started, cpu_before = time.monotonic(), cpu_seconds()
        environment = os.environ | {"XDG_CACHE_HOME": str(run / "cache")}
        with (run / "log").open("w") as log:
            process = subprocess.Popen(
                [*command, "--jobs", WORKERS], cwd=run, env=environment, stdout=log, stderr=log
            )
            threading.Thread(target=watch, args=[process.pid]).start()
            code = process.wait()
        seconds = time.monotonic() - started
        done.set()
        if code not in (0, 1, 3):
            sys.exit((run / "log").read_text())
        report = json.loads((run / ".parity/report/report.json").read_text())
        differing = {result["scenario"] for result in report["results"] if result["status"] == "fail"}
        captures = "{captures_run} captures, {confirmations} confirmations".format(**report["work"])
        views = sum(len(result.get("evidence", {}).get("views", [])) for result in report["results"])
        stored = sum(file.stat().st_size for file in (run / "cache").rglob("*") if file.is_file())
        costs = f"{views} views, {cpu_seconds() - cpu_before:.1f} s of CPU, {stored / 1e6:.0f} MB stored"
        note = f"{report['verdict']}, {len(differing)} differ, {captures}, {costs}"
        return Timed(seconds, note, peaks)

    def playwright(self, run: Path, old: Path, new: Path | None, *, count_recording: bool) -> Timed | None:
        """Records `old`, and compares `new` with that if there is one."""
        if not self.with_playwright:
            return None
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        environment = os.environ | {
            "BENCH_BROWSER": self.browser,
            "BENCH_PORT": str(port),
            "BENCH_SNAPSHOTS": str(run / "snapshots"),
            "BENCH_WORKERS": WORKERS,
        }

        def test(site: Path, update: str) -> float:
            started = time.monotonic()
            command = ["node_modules/.bin/playwright", "test", f"--update-snapshots={update}"]
            settings = environment | {"BENCH_SITE": str(site)}
            subprocess.run(command, cwd=self.work, env=settings, stdout=subprocess.DEVNULL, check=False)
            return time.monotonic() - started

        recording, comparing = test(old, "all"), test(new, "none") if new else 0
        recorded = len(list((run / "snapshots").glob("*.png")))
        if not recorded:
            sys.exit(f"Playwright recorded nothing: see {self.work / 'results.json'}")
        if not new:
            return Timed(recording, f"recorded {recorded}")
        differing = json.loads((self.work / "results.json").read_text())["stats"]["unexpected"]
        note = f"{recording:.1f} s to record {recorded}, {comparing:.1f} s to compare, {differing} differ"
        return Timed(comparing + (recording if count_recording else 0), note)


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
    options = parser.parse_args()
    if unknown := set(options.parts) - PARTS.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    if not options.parity.exists() or not options.browser:
        parser.error(
            "run `cargo build --release` and install chromium-headless-shell, or give --parity and --browser"
        )

    work, binary = options.work.resolve(), options.parity.resolve()
    bench = Bench(work, binary, options.browser, options.pages, with_playwright=not options.no_playwright)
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
