"""`hybridmatch serve`."""

import os
import signal
import socket
from argparse import Namespace
from ipaddress import ip_address

import uvicorn

from hybridmatch.formats.text import InputError
from hybridmatch.serve.app import make_app
from hybridmatch.text_inputs import MAX_CHARACTERS

from .loading import load_extractor
from .serve_flags import TOKEN_VARIABLE
from .terminal import warn


def run(options: Namespace) -> int:
    if options.max_bytes > MAX_CHARACTERS:
        raise InputError(f"--max-bytes can be at most {MAX_CHARACTERS}, the length of the longest text.")
    token = _read_token()
    app = make_app(load_extractor(options), max_bytes=options.max_bytes, max_queue=options.max_queue, token=token)
    # An access log would show a text that a client put in the URL.
    server = uvicorn.Server(uvicorn.Config(app, access_log=False, log_level="warning", ws="none", lifespan="off"))
    # uvicorn raises the signal again once it has finished, which would make a clean stop look like a kill.
    signal.signal(signal.SIGTERM, server.handle_exit)
    with _listen(options.host, options.port) as listener:
        host, port = listener.getsockname()[:2]
        if token is None and not ip_address(host).is_loopback:
            warn(f"Anyone who can reach this port can use it. To require a token, set {TOKEN_VARIABLE}.")
        warn(f"Serving on http://{f'[{host}]' if ':' in host else host}:{port}")
        server.run([listener])
    return 0


def _read_token() -> str | None:
    if TOKEN_VARIABLE not in os.environ:
        return None
    token = os.environ[TOKEN_VARIABLE].strip()
    # A secret that failed to load is empty, and must not leave the server open.
    if not (token and token.isascii() and token.isprintable()):
        raise InputError(f"{TOKEN_VARIABLE} is empty, or is not plain ASCII. Give it a value, or unset it.")
    return token


def _listen(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Can't listen on {host!r}, port {port}: {error}") from error
    # A reply's head and body are written apart, and the body would wait for the head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
