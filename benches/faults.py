#!/usr/bin/env python3
"""Plants random faults in real apps, and counts those that parity finds with no scenario.

docs/exploring.md has the method. Needs npm and Node. The apps are fetched into --work.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ["todomvc@0.1.1", "startbootstrap-sb-admin-2@4.1.4", "esbuild@0.25"]
CONFIG = (
    'do_without = [{ url = "https://fonts.googleapis.com/*" }, { url = "https://source.unsplash.com/*" }]'
)
ADMIN_PAGES = ["index.html", "tables.html", "cards.html", "login.html"]


@dataclass
class App:
    name: str
    # The app's own sheet, and the text at which its own rules begin.
    sheet: tuple[str, str]
    scripts: list[str]
    rule_faults: int
    script_faults: int
    fill: Callable[[Path, Path], None]


@dataclass
class Fault:
    file: str
    line: int
    old: str
    new: str


def fill_todo(packages: Path, to: Path) -> None:
    unused = shutil.ignore_patterns("test", "jasmine")
    shutil.copytree(packages / "todomvc/examples/vanillajs", to, ignore=unused)
    shutil.copy(packages / "todomvc/learn.json", to)


def fill_admin(packages: Path, to: Path) -> None:
    """Its pages load the readable copies of its own sheet and script, whose lines can be named."""
    source = packages / "startbootstrap-sb-admin-2"
    for folder in ["css", "js", "img", "vendor"]:
        unused = shutil.ignore_patterns("svgs", "scss", "less", "sprites", "sb-admin-2.min.*")
        shutil.copytree(source / folder, to / folder, ignore=unused)
    for page in ADMIN_PAGES:
        (to / page).write_text((source / page).read_text().replace("sb-admin-2.min.", "sb-admin-2."))


APPS = [
    App(
        "todomvc",
        ("bower_components/todomvc-common/base.css", ""),
        [f"js/{name}.js" for name in ["controller", "view", "model", "store", "template"]],
        35,
        40,
        fill_todo,
    ),
    App("sb-admin", ("css/sb-admin-2.css", "#wrapper {"), ["js/sb-admin-2.js"], 20, 5, fill_admin),
]


def broken_declaration(line: str) -> str | None:
    """Another colour, another length, or else no declaration."""
    if not re.fullmatch(r"\s+[a-z][\w-]*: [^{]*;\s*", line):
        return None
    for pattern, change in [
        (r"#[\da-fA-F]{3,6}\b|rgba?\([^)]*\)", lambda _: "#d0209a"),
        (r"(\d*\.?\d+)(px|rem|em)\b", lambda size: f"{float(size[1]) * 2 + 1:g}{size[2]}"),
    ]:
        if re.search(pattern, line):
            return re.sub(pattern, change, line, count=1)
    return ""


def broken_statement(line: str) -> str | None:
    """The opposite condition, or no statement."""
    if condition := re.fullmatch(r"(\s+(?:\} else )?if )(\(.*\))( \{\s*)", line):
        return f"{condition[1]}(!{condition[2]}){condition[3]}"
    is_whole = line.count("(") == line.count(")") and line.count("{") == line.count("}")
    is_in_a_function = re.match(r"(\t\t|    )\s*(?!var |'use|/[/*]|\*)[\w$]", line)
    return "" if is_in_a_function and is_whole and line.rstrip().endswith(";") else None


def possible_faults(
    site: Path, file: str, start: str, broken: Callable[[str], str | None]
) -> Iterator[Fault]:
    text = (site / file).read_text()
    first = text[: text.index(start)].count("\n")
    for index, line in list(enumerate(text.splitlines()))[first:]:
        if (new := broken(line)) is not None:
            yield Fault(file, index + 1, line, new)


def faults_of(app: App, site: Path, seed: int) -> list[Fault]:
    chance = random.Random(seed)
    in_rules = list(possible_faults(site, *app.sheet, broken_declaration))
    in_scripts = [
        fault for file in app.scripts for fault in possible_faults(site, file, "", broken_statement)
    ]
    return chance.sample(in_rules, app.rule_faults) + chance.sample(in_scripts, app.script_faults)


def plant(fault: Fault, site: Path) -> None:
    lines = (site / fault.file).read_text().splitlines()
    lines[fault.line - 1] = fault.new
    (site / fault.file).write_text("\n".join(lines) + "\n")


def rebuild(site: Path, esbuild: Path) -> None:
    """Minifies each page's scripts into one file."""
    tag = r'<script src="([^":]+)"></script>'
    for page in site.glob("*.html"):
        html = page.read_text()
        code = ";\n".join((site / source).read_text() for source in re.findall(tag, html))
        minified = subprocess.run(
            [esbuild, "--minify"], input=code, text=True, capture_output=True, check=True
        )
        page.with_suffix(".js").write_text(minified.stdout)
        page.write_text(
            re.sub(tag, "", html).replace("</body>", f'<script src="{page.stem}.js"></script></body>')
        )


def compare(binary: Path, folder: Path) -> str:
    """The verdict, the states explored, and the first capture that failed."""
    command = [str(binary), "--base-build", "old", "--candidate-build", "new"]
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache")}
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    report = json.loads((folder / ".parity/report/report.json").read_text())
    failed = [result["name"] for result in report["results"] if result["status"] == "fail"]
    where = "at rest" if "page" in failed else next(iter(failed), "")
    return f"{report['verdict']}\t{report['work']['states_explored']}\t{where}"


def fresh_candidate(folder: Path) -> Path:
    shutil.rmtree(folder / "new", ignore_errors=True)
    return shutil.copytree(folder / "old", folder / "new")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="an app's name, or a fault's, such as todomvc:7")
    parser.add_argument("--parity", type=Path, default=ROOT / "target/release/parity")
    parser.add_argument("--work", type=Path, default=ROOT / "target/faults")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    work, binary = options.work.resolve(), options.parity.resolve()
    packages = work / "node_modules"
    if not packages.exists():
        work.mkdir(parents=True, exist_ok=True)
        (work / "package.json").write_text("{}")
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", *PACKAGES], cwd=work, check=True)

    for app in APPS:
        folder = work / app.name
        if not folder.exists():
            app.fill(packages, folder / "old")
            (folder / "parity.toml").write_text(CONFIG)
        for number, fault in enumerate([*faults_of(app, folder / "old", options.seed), None], 1):
            name = f"{app.name}:{number if fault else 'rebuilt'}"
            if options.only and not {app.name, name} & set(options.only):
                continue
            if fault:
                plant(fault, fresh_candidate(folder))
            else:
                rebuild(fresh_candidate(folder), packages / ".bin/esbuild")
            edit = f"{fault.file}:{fault.line}\t{fault.old.strip()}\t{fault.new.strip()}" if fault else ""
            print(name, compare(binary, folder), edit, sep="\t", flush=True)


if __name__ == "__main__":
    main()
