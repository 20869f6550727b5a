"""Serves a folder with random delays, and has an event stream, a WebSocket and a route that hangs."""

import base64
import functools
import hashlib
import os
import random
import sys
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

WEBSOCKET_SALT = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"


class Handler(SimpleHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        time.sleep(random.random() * 0.08)
        if self.path == "/events":
            self.push(200, {"Content-Type": "text/event-stream"}, b"data: event\n\n")
        elif self.path == "/socket":
            key = hashlib.sha1((self.headers["Sec-WebSocket-Key"] + WEBSOCKET_SALT).encode())
            accept = base64.b64encode(key.digest()).decode()
            headers = {"Upgrade": "websocket", "Connection": "Upgrade"}
            self.push(101, headers | {"Sec-WebSocket-Accept": accept}, b"\x81\x06socket")
        elif self.path != "/never":
            super().do_GET()
            return
        threading.Event().wait()

    def push(self, status, headers, message):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(message)


handler = functools.partial(Handler, directory=sys.argv[1])
ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), handler).serve_forever()
