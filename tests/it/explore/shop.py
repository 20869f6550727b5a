"""A shop with a login. It notes each request in the file that NOTES names, if there is one."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGES = {
    "/": "<form method=post action=/login><input name=user aria-label=User><button>Log in</button></form>",
    "/home": "<a href=/orders>Orders</a> <a href=/gone>Gone</a> <a href=/logout>Log out</a>",
    "/orders": """<button onclick="fetch('/order', {method: 'POST', body: '{items: 1}'})">Order</button>"""
    + "".join(f"<a href=/orders/{number}>{number}</a> " for number in range(50)),
}


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body="", **headers):
        if "NOTES" in os.environ:
            with open(os.environ["NOTES"], "a") as notes:
                print(self.command, self.path, file=notes)
        self.send_response(status)
        for name, value in {"content_type": "text/html", "content_length": len(body), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        if self.path != "/" and "user=1" not in self.headers.get("cookie", ""):
            return self.answer(403, "Log in first")
        if self.path.startswith("/orders/"):
            return self.answer(200, f"Order {self.path}")
        return self.answer(200, PAGES[self.path]) if self.path in PAGES else self.answer(404, "Not here")

    def do_POST(self):
        self.rfile.read(int(self.headers["content-length"]))
        if self.path == "/login":
            return self.answer(303, location="/home", set_cookie="user=1")
        return self.answer(200)


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
