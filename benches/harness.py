"""Fetches the benchmark's sites, and times one run of parity or of Playwright."""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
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
    flags: list[str]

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
        command = [self.binary, "run", *arguments, *self.flags]
        peaks: dict[str, float] = {}
        done = threading.Event()

        def watch(pid: int) -> None:
            # Looking takes CPU from parity, and a peak stays for as long as its process.
            while not done.wait(min(1, 0.1 + (time.monotonic() - started) / 4)):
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
