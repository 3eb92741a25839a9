"""Load `hybridmatch serve` on loopback, and compare it with the library on a list of the same texts.

python -m hybridmatch.eval.serve_load data/everyday/validation.jsonl --model fast
"""

import asyncio
import json
import os
import re
import subprocess
import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle
from time import perf_counter

import numpy as np

from ..extractor import Extractor
from ..formats.labelled import Columns, read_file

HOST = "127.0.0.1"
REPLY_SECONDS = 10
CONTENT_LENGTH = re.compile(rb"content-length: (\d+)", re.IGNORECASE)


@dataclass
class Load:
    seconds: float = 0.0
    sent: int = 0
    latencies: list[float] = field(default_factory=list)  # of the requests that got a 200
    replies: set[tuple[int, bytes]] = field(default_factory=set)  # each with its text's number


async def send_load(port: int, texts: list[str], clients: int, seconds: float) -> Load:
    """Each client sends a text as soon as its last is answered. They share the server's cores, so they do little."""
    bodies = (json.dumps({"inputs": text}).encode() for text in texts)
    head = b"POST /extract HTTP/1.1\r\nHost: %b\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n"
    requests = cycle(enumerate(head % (HOST.encode(), len(body)) + body for body in bodies))
    load, start = Load(), perf_counter()

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        try:
            while (sent_at := perf_counter()) < start + seconds:
                number, request = next(requests)
                load.sent += 1
                writer.write(request)
                reply_head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(CONTENT_LENGTH.findall(reply_head)[0]))
                if reply_head.startswith(b"HTTP/1.1 200"):
                    load.latencies.append(perf_counter() - sent_at)
                    load.replies.add((number, body))
        except (ConnectionError, EOFError):
            pass  # it was sent, so it counts as lost
        finally:
            writer.close()

    await asyncio.wait([asyncio.create_task(client()) for _ in range(clients)], timeout=seconds + REPLY_SECONDS)
    load.seconds = perf_counter() - start
    return load


def library_speed(extract: Extractor, texts: list[str], seconds: float) -> float:
    count, start = 0, perf_counter()
    while perf_counter() < start + seconds:
        count += len(extract(texts))
    return count / (perf_counter() - start)


@contextmanager
def running_server(model: str) -> Iterator[int]:
    """Its port."""
    command = [sys.executable, "-m", "hybridmatch_cli", "serve", "--model", model, "--host", HOST, "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != "HYBRIDMATCH_TOKEN"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                if line.startswith("Serving on"):
                    yield int(line.rpartition(":")[2])
                    return
                print(line, end="", file=sys.stderr)
            raise SystemExit("The server did not start.")
        finally:
            server.kill()


def measure(model: str, texts: list[str], clients: int, seconds: float) -> dict[str, float]:
    extract = Extractor(model)
    expected = [[record["keyphrase"] for record in records] for records in extract(texts)]
    with running_server(model) as port:
        asyncio.run(send_load(port, texts, clients, seconds / 5))  # to warm its caches, as the library's are
        # The library runs before and after, so that a drift in the machine's speed cancels out.
        before = library_speed(extract, texts, seconds / 2)
        load = asyncio.run(send_load(port, texts, clients, seconds))
        library = (before + library_speed(extract, texts, seconds / 2)) / 2
    if not load.latencies:
        raise SystemExit("No request was answered.")
    served = len(load.latencies) / load.seconds
    p50, p99 = 1000 * np.percentile(load.latencies, [50, 99])
    wrong = {n for n, body in load.replies if [record["keyphrase"] for record in json.loads(body)] != expected[n]}
    return {
        "mean characters": sum(map(len, texts)) / len(texts),
        "library, texts/s": library,
        "server, texts/s": served,
        "server / library, %": 100 * served / library,
        "p50, ms": p50,
        "p99, ms": p99,
        "requests sent": load.sent,
        "requests lost": load.sent - len(load.latencies),
        "texts with other phrases": len(wrong),
    }


def main() -> None:
    parser = ArgumentParser(prog="python -m hybridmatch.eval.serve_load", description=__doc__.splitlines()[0])
    parser.add_argument("file", help="a table with a column of texts")
    parser.add_argument("--model", default="english")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=15, help="for the server, and again for the library (15)")
    options = parser.parse_args()
    texts = [row["text"] for row in read_file(options.file, Columns(needs_keyphrases=False))]
    for name, value in measure(options.model, texts, options.clients, options.seconds).items():
        print(f"{name:26}{round(value, 1):>10,}")


if __name__ == "__main__":
    main()
