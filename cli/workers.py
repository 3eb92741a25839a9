"""Share jobs among processes on this machine, each with its own copy of the extractor."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any

import cloudpickle

from hybridmatch import Extractor

Job = Callable[[Extractor], Any]
# Results wait for those before them, so one slow job may hold this many for each worker in memory.
JOBS_AHEAD = 4


class Workers:
    """Each has a pipe of its own, which breaks if either end dies.

    The workers of `ProcessPoolExecutor` share one, so they outlive a killed command, and one that is killed as it
    writes hangs the rest.
    """

    def __init__(self, extractor: Extractor, count: int) -> None:
        self.processes: dict[Connection, multiprocessing.Process] = {}
        self.idle: SimpleQueue[Connection] = SimpleQueue()
        self.threads = ThreadPoolExecutor(count)
        for _ in range(count):
            ours, theirs = multiprocessing.Pipe()
            self.processes[ours] = multiprocessing.Process(target=_work, args=(extractor, theirs, ours), daemon=True)
            self.processes[ours].start()
            theirs.close()
            self.idle.put(ours)

    def map(self, jobs: Iterable[Job]) -> Iterator[Any]:
        pending: deque[Future] = deque()
        for job in jobs:
            pending.append(self.threads.submit(self._do, cloudpickle.dumps(job)))
            while pending and (pending[0].done() or len(pending) == JOBS_AHEAD * len(self.processes)):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def close(self) -> None:
        for process in self.processes.values():
            process.kill()
        self.threads.shutdown(cancel_futures=True)
        for connection, process in self.processes.items():
            process.join()
            connection.close()

    def _do(self, job: bytes) -> Any:
        connection = self.idle.get()
        try:
            connection.send_bytes(job)
            result = connection.recv()
        except (EOFError, OSError):
            raise ChildProcessError(
                f"A worker (process {self.processes[connection].pid}) died. If memory ran out, use fewer --workers."
            ) from None
        finally:
            self.idle.put(connection)
        if isinstance(result, Exception):
            raise result
        return result


def _work(extractor: Extractor, connection: Connection, other_end: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process, and the command stops its workers
    other_end.close()
    with suppress(EOFError, OSError):
        while job := connection.recv():
            try:
                result = job(extractor)
            except Exception as error:
                result = error
            connection.send(result)
