"""Serves the inbox over HTTP, on loopback."""

import argparse
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

import routes
from store import Store


class Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64
    store: Store


class Handler(BaseHTTPRequestHandler):
    server: Server
    disable_nagle_algorithm = True

    def answer(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        response = routes.answer(self.server.store, self.command, self.path, body)
        self.send_response(response.status)
        self.send_header("Content-Type", response.content_type)
        self.send_header("Cache-Control", "no-store")
        if response.sandboxed:
            self.send_header("Content-Security-Policy", "sandbox")
        self.end_headers()
        try:
            for chunk in response.chunks:
                self.wfile.write(chunk)
        except ConnectionError:
            self.log_message("%s was closed by the client", self.path)

    do_GET = do_POST = do_PUT = answer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds the database")
    parser.add_argument("--now", help="a fixed time to stamp revisions with, in place of the real one")
    arguments = parser.parse_args()
    arguments.data.mkdir(parents=True, exist_ok=True)
    with Server(("127.0.0.1", arguments.port), Handler) as server:
        server.store = Store(arguments.data / "inbox.sqlite", arguments.now)
        server.serve_forever()


if __name__ == "__main__":
    main()
