"""Builds the app into dist/: the server, its scripts, and one style sheet joined from web/styles."""

import shutil
from pathlib import Path

SOURCE = Path(__file__).parent
DIST = SOURCE / "dist"
STYLES = ["base", "list", "thread", "note"]


def main() -> None:
    shutil.rmtree(DIST, ignore_errors=True)
    shutil.copytree(SOURCE / "server", DIST, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(SOURCE / "web/scripts", DIST / "static")
    shutil.copytree(SOURCE / "web/art", DIST / "static", dirs_exist_ok=True)
    sheets = [(SOURCE / f"web/styles/{name}.css").read_bytes() for name in STYLES]
    (DIST / "static/app.css").write_bytes(b"\n".join(sheets))


if __name__ == "__main__":
    main()
