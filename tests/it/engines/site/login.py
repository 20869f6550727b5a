"""Sets `Secure` cookies at /login, and shows the cookies that it gets."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

COOKIES = [
    "plain=1; Secure; HttpOnly; SameSite=None",
    "__Secure-a=2; Secure",
    "__Host-a=3; Secure; Path=/; HttpOnly",
]
SCRIPT = """
document.cookie = "script=5; Secure";
document.cookie = "__Host-script=6; Secure; Path=/";
"""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        logs_in = self.path == "/login"
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        for cookie in COOKIES if logs_in else []:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        sent = " ".join(sorted(self.headers.get("Cookie", "").split("; ")))
        show = 'seen.append(document.cookie.split("; ").sort().join(" "))'
        page = f"<p id=sent>{sent}</p><p id=seen></p><script>{SCRIPT if logs_in else show}</script>"
        self.wfile.write(page.encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
