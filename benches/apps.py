"""Small apps, as their real tools build them. Each is written from here, so that an edit is one line."""

import os
import shutil
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = [
    "@storybook/react-vite@11.0.5",
    "css-loader@7",
    "esbuild-loader@4",
    "html-webpack-plugin@5",
    "mini-css-extract-plugin@2",
    "next@16.5.3",
    "react@19",
    "react-dom@19",
    "storybook@11.0.5",
    "vite@8.4.6",
    "vite5@npm:vite@5",
    "webpack@5",
    "webpack-cli@8",
]
ROUTES = ["Home", "Cart", "Orders", "Search", "Profile", "Billing", "Team", "Reports", "Help", "About"]
STORIES = {"Button": 3, "Badge": 3, "Card": 3, "Alert": 3, "Avatar": 2, "Toggle": 2}
VIEWS = ROUTES[:5]

WEBPACK = """
const [Html, Css] = [require("html-webpack-plugin"), require("mini-css-extract-plugin")];
const modules = { loader: "css-loader", options: { modules: { namedExport: false } } };
module.exports = {
  mode: "production", entry: "./src/main.jsx", devtool: "source-map",
  output: { filename: "[name].[contenthash].js", publicPath: "/", clean: true },
  module: { rules: [
    { test: /\\.jsx$/, loader: "esbuild-loader", options: { jsx: "automatic" } },
    { test: /\\.css$/, use: [Css.loader, modules] },
  ] },
  plugins: [
    new Html({ templateContent: '<!doctype html><head></head><div id="root"></div>' }),
    new Css({ filename: "[name].[contenthash].css" }),
  ],
};
"""
VITE = 'export default { esbuild: { jsx: "automatic" }, build: { sourcemap: true } };'
BUNDLERS = {
    "Vite 8": "node ../node_modules/vite/bin/vite.js build",
    "Vite 5": "node ../node_modules/vite5/bin/vite.js build",
    "webpack": "webpack",
}
SERVER = """
import http.server, os, pathlib
class Views(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        view = pathlib.Path("views", self.path.strip("/") + ".html")
        self.send_response(200 if view.exists() else 404)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<!doctype html><nav>Shop</nav>" + (view.read_bytes() if view.exists() else b""))
http.server.ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Views).serve_forever()
"""


def shell(command: str, folder: Path) -> None:
    # Storybook needs the Node that `scripts/install tests` puts there.
    path = f"{folder.parent}/node_modules/.bin:{ROOT}/.tools/node/bin:{os.environ['PATH']}"
    quiet = {"NEXT_TELEMETRY_DISABLED": "1", "STORYBOOK_DISABLE_TELEMETRY": "1"}
    environment = os.environ | quiet | {"PATH": path}
    done = subprocess.run(
        ["sh", "-c", command], cwd=folder, env=environment, capture_output=True, check=False
    )
    if done.returncode:
        raise SystemExit(f"{command} failed:\n{(done.stdout + done.stderr).decode()}")


def write(work: Path, name: str, files: dict[str, str]) -> Path:
    """An app's folder, beside the packages that all apps share."""
    apps = work / "apps"
    if not (apps / "node_modules").exists():
        apps.mkdir(exist_ok=True)
        (apps / "package.json").write_text("{}")
        shell(f"npm install --no-audit --no-fund {' '.join(PACKAGES)}", apps)
    shutil.rmtree(apps / name, ignore_errors=True)
    for path, text in (files | {"package.json": '{"private": true}'}).items():
        (apps / name / path).parent.mkdir(parents=True, exist_ok=True)
        (apps / name / path).write_text(text)
    return apps / name


def component(name: str) -> dict[str, str]:
    colour = name.encode().hex()[:6]
    return {
        f"src/{name}.module.css": f".box {{ padding: {len(name)}px }}\n.title {{ color: #{colour} }}\n",
        f"src/{name}.jsx": f""""use client";
import {{ useState }} from "react";
import styles from "./{name}.module.css";

export default function {name}({{ label = "{name}" }}) {{
  const [count, setCount] = useState(0);
  return (
    <section className={{styles.box}}>
      <h1 className={{styles.title}}>{{label}} view</h1>
      <button onClick={{() => setCount(count + 1)}}>Pressed {{count}} times</button>
    </section>
  );
}}
""",
    }


def components(names: list[str]) -> dict[str, str]:
    return {path: text for name in names for path, text in component(name).items()}


def routes(*, lazy: bool) -> dict[str, str]:
    """A React app that shows one of `ROUTES`, by its address."""
    line = 'const {0} = lazy(() => import("./{0}.jsx"));' if lazy else 'import {0} from "./{0}.jsx";'
    imports = "\n".join(line.format(name) for name in ROUTES)
    return components(ROUTES) | {
        "index.html": "<!doctype html><div id=root></div><script type=module src=/src/main.jsx></script>",
        "vite.config.mjs": VITE,
        "webpack.config.js": WEBPACK,
        "src/main.jsx": f"""import {{ lazy, Suspense }} from "react";
import {{ createRoot }} from "react-dom/client";
{imports}
const routes = {{ {", ".join(ROUTES)} }};
function App() {{
  const Route = routes[location.pathname.slice(1)];
  return <main><nav>Shop</nav><Suspense><Route /></Suspense></main>;
}}
createRoot(document.getElementById("root")).render(<App />);
""",
    }


def routes_with_controls() -> dict[str, str]:
    """Twelve routes in one bundle, with links between them and four controls on each."""
    names = [*ROUTES, "Inbox", "Status"]
    files = {
        f"src/{name}.jsx": f"""import {{ useState }} from "react";
export default function {name}() {{
  const [count, setCount] = useState(0);
  const [[isOpen, setOpen], [text, setText]] = [useState(false), useState("")];
  return (
    <section>
      <h1>{name}: {{count}} {{text}}</h1>
      <input aria-label="Note" onChange={{(event) => setText(event.target.value)}} />
      <button onClick={{() => setOpen(!isOpen)}}>Options</button>
      {{isOpen && <button onClick={{() => setCount(0)}}>Reset</button>}}
      <button onClick={{() => setCount(count + 1)}}>Add</button>
    </section>
  );
}}
"""
        for name in names
    }
    imports = "\n".join(f'import {name} from "./{name}.jsx";' for name in names)
    main = f"""import {{ createRoot }} from "react-dom/client";
{imports}
const routes = {{ {", ".join(names)} }};
function App() {{
  const Route = routes[location.pathname.slice(1) || "Home"];
  const links = Object.keys(routes).map((name) => <a href={{"/" + name.replace("Home", "")}}>{{name}} </a>);
  return <main><nav>{{links}}</nav><Route /></main>;
}}
createRoot(document.getElementById("root")).render(<App />);
"""
    frame = routes(lazy=False)
    return files | {name: frame[name] for name in ("index.html", "vite.config.mjs")} | {"src/main.jsx": main}


def storybook() -> dict[str, str]:
    files = components(list(STORIES)) | {
        "vite.config.mjs": VITE,
        ".storybook/main.mjs": 'export default { framework: "@storybook/react-vite", '
        'stories: ["../src/*.stories.js"] };',
    }
    for name, count in STORIES.items():
        stories = (
            f'export const Kind{kind} = {{ args: {{ label: "{name} {kind}" }} }};\n' for kind in range(count)
        )
        head = f'import {name} from "./{name}.jsx";\nexport default {{ component: {name} }};\n'
        files[f"src/{name}.stories.js"] = head + "".join(stories)
    return files


def next_app() -> dict[str, str]:
    links = "".join(f'<Link href="/{name}">{name}</Link>' for name in VIEWS)
    pages = {
        f"app/{name}/page.jsx": f'import View from "../../src/{name}.jsx";\nexport default () => <View />;\n'
        for name in VIEWS
    }
    return (components(VIEWS) | pages) | {
        "README.md": "# Shop\n",
        # Left to itself, Next takes the outermost folder with a lock file for the root.
        "next.config.mjs": 'import { resolve } from "node:path";\n'
        'export default { output: "standalone", outputFileTracingRoot: resolve("..") };',
        "app/layout.jsx": 'import Link from "next/link";\n'
        f"export default ({{ children }}) => <html><body><nav>{links}</nav>{{children}}</body></html>;\n",
    }


def views() -> dict[str, str]:
    return {"server.py": SERVER} | {f"views/{name}.html": f"<h1>{name} view</h1>" for name in VIEWS}
