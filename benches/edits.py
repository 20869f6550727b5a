"""One small edit to a file that many pages share. The cache is warm, and building is not timed."""

import json
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import apps
from harness import Bench, Row

PADDING = ("padding: ", "padding: 1")
HEADING = (" view", " page")


@dataclass
class App:
    source: Path
    command: str
    output: str
    config: str

    def build(self, to: Path) -> Path:
        apps.shell(self.command, self.source)
        return shutil.copytree(self.source / self.output, to, symlinks=True)

    def time_edits(
        self, bench: Bench, run: Path, edits: dict[str, tuple[str, tuple[str, str]]]
    ) -> Iterator[Row]:
        """By its row's name, each edit is a file, with a text and what replaces it."""
        old = self.build(run / "old")
        (run / "parity.toml").write_text(self.config)
        bench.parity(run, old, old)
        for index, (name, (path, (before, after))) in enumerate(edits.items()):
            text = (self.source / path).read_text()
            (self.source / path).write_text(text.replace(before, after, 1))
            new = self.build(run / f"new{index}")
            (self.source / path).write_text(text)
            yield name, None, bench.parity(run, old, new)


def pages(names: list[str]) -> str:
    return f"pages = {json.dumps([f'/{name}' for name in names])}\n"


def shared_sheet(bench: Bench, run: Path) -> Iterator[Row]:
    old, new = (bench.site("manual", run / side, 37) for side in ("old", "new"))
    found = [re.findall(r'<section id="([\w-]+)"', page.read_text()) for page in sorted(new.rglob("*.html"))]
    counts = Counter(section for sections in found for section in sections)
    # Of the pages with a section of their own, the one with the median number of them.
    own = sorted(filter(None, ([one for one in sections if counts[one] == 1] for sections in found)), key=len)
    bench.parity(run, old, new)
    with (new / "_static/pydoctheme.css").open("a") as sheet:
        sheet.write(f"\n#{own[len(own) // 2][0]} > h1 {{ color: teal }}\n")
    peer = bench.playwright(run, old, new, count_recording=False)
    yield f"Python manual, {len(found)} pages, a shared rule that one uses", peer, bench.parity(run, old, new)


def story(bench: Bench, run: Path) -> Iterator[Row]:
    source = apps.write(bench.work, "storybook", apps.storybook())
    app = App(source, "storybook build --quiet", "storybook-static", "storybook = true\n")
    name = f"Storybook, {sum(apps.STORIES.values())} stories, a component that 3 show"
    edits = {name: ("src/Badge.jsx", HEADING), f"{name}, its CSS module": ("src/Badge.module.css", PADDING)}
    yield from app.time_edits(bench, run, edits)


def one_route(bench: Bench, run: Path, *, lazy: bool) -> Iterator[Row]:
    config = pages(apps.ROUTES) + '[serve]\nfallback = "index.html"\n'
    for bundler, command in apps.BUNDLERS.items():
        app = App(apps.write(bench.work, "routes", apps.routes(lazy=lazy)), command, "dist", config)
        name = f"{bundler}, {len(apps.ROUTES)} {'lazy routes' if lazy else 'routes in one bundle'}, one's"
        edits = {
            f"{name} component": ("src/Cart.jsx", HEADING),
            f"{name} CSS module": ("src/Cart.module.css", PADDING),
        }
        yield from app.time_edits(bench, run / bundler, edits)


def lazy_route(bench: Bench, run: Path) -> Iterator[Row]:
    return one_route(bench, run, lazy=True)


def one_bundle(bench: Bench, run: Path) -> Iterator[Row]:
    return one_route(bench, run, lazy=False)


def handler(bench: Bench, run: Path) -> Iterator[Row]:
    """Only the first page is listed. One edit finds the other routes, and the next has them cached."""
    source = apps.write(bench.work, "controls", apps.routes_with_controls())
    app = App(source, apps.BUNDLERS["Vite 8"], "dist", pages([""]) + '[serve]\nfallback = "index.html"\n')
    name, fault = "React, 12 routes, one's handler", ("count + 1", "count + 2")
    edits = {
        f"{name}, with the first page cached": ("src/Team.jsx", fault),
        f"{name}, with all routes cached": ("src/Billing.jsx", fault),
    }
    yield from app.time_edits(bench, run, edits)


def next_readme(bench: Bench, run: Path) -> Iterator[Row]:
    command = "next build && cp -R .next/static .next/standalone/next/.next/"
    serve = '[serve]\ncommand = "node next/server.js"\nenv = { HOSTNAME = "127.0.0.1" }\n'
    app = App(
        apps.write(bench.work, "next", apps.next_app()),
        command,
        ".next/standalone",
        pages(apps.VIEWS) + serve,
    )
    name = f"Next.js, {len(apps.VIEWS)} pages"
    edits = {
        f"{name}, its README": ("README.md", ("Shop", "Store")),
        f"{name}, one's component": ("src/Cart.jsx", HEADING),
    }
    yield from app.time_edits(bench, run, edits)


def view(bench: Bench, run: Path) -> Iterator[Row]:
    config = pages(apps.VIEWS) + '[serve]\ncommand = "python3 server.py"\n'
    app = App(apps.write(bench.work, "views", apps.views()), "true", ".", config)
    name = f"A Python server, {len(apps.VIEWS)} pages, one's view"
    yield from app.time_edits(bench, run, {name: ("views/Cart.html", HEADING)})
