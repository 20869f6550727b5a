"""Calls the routes of the app that parity has started."""

import json
import os
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit


def call(method: str, path: str, **fields: object) -> Any:
    connection = HTTPConnection(urlsplit(os.environ["PARITY_URL"]).netloc)
    connection.request(method, path, json.dumps(fields).encode(), {"Content-Type": "application/json"})
    with connection.getresponse() as response:
        if response.status >= 400:
            raise RuntimeError(f"{method} {path} answered {response.status}: {response.read().decode()}")
        return json.load(response)
