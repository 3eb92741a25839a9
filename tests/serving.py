"""Our server, in a thread on loopback."""

import json
import socket
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from threading import Thread

import pytest

uvicorn = pytest.importorskip("uvicorn")

from hybridmatch.serve.app import make_app  # noqa: E402


@contextmanager
def running(extractor, **settings):
    app = make_app(extractor, **{"max_bytes": 300_000, "max_queue": 16} | settings)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none", lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = Thread(target=server.run, args=[[listener]], daemon=True)
        thread.start()
        try:
            yield Client(listener.getsockname()[1])
        finally:
            server.should_exit = True
            thread.join(30)


class Client:
    def __init__(self, port):
        self.port, self.url = port, f"http://127.0.0.1:{port}"

    def send(self, body=None, path="/extract", **headers):
        """Send a request, and leave its reply for `reply`."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        body = json.dumps(body).encode() if isinstance(body, dict | list) else body
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection

    def __call__(self, *arguments, **headers):
        return reply(self.send(*arguments, **headers))


def reply(connection):
    with closing(connection):
        response = connection.getresponse()
        return response.status, json.loads(response.read())
