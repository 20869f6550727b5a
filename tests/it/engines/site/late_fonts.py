"""Serves its folder. Browsers give up on some fonts after 3 s."""

import os
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

DELAY = 0


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        time.sleep(DELAY if ".ttf" in self.path else 0)
        super().do_GET()


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
