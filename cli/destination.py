"""The file that `--output` names, or standard output: what may be written there, by whom, and how it is replaced."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from hybridmatch.formats.text import InputError


class Destination:
    """Refuses an input at once. A file in an input folder is an input, unless `is_ours` says that it holds results."""

    def __init__(self, options: Namespace, is_ours: Callable[[Path], bool] = lambda path: False) -> None:
        self.name: str | None = options.output
        self.overwrite: bool = options.overwrite
        # A pipe or a device is written as it is, like standard output.
        is_stream = not self.name or (os.path.exists(self.name) and not os.path.isfile(self.name))  # noqa: PTH110, PTH113
        self.path = None if is_stream else Path(os.path.realpath(options.output))
        self.files = [self.path] if self.path else []
        if self.name and Path(self.name).is_dir():
            raise InputError(f"{self.name} is a folder. Name a file.")
        if self.path is None:
            return
        if not self.path.parent.is_dir():
            raise InputError(f"{self.name} can't be written: there is no folder {self.path.parent}.")
        inputs = {Path(os.path.realpath(name)) for name in _files_named(options)}
        if self.path in inputs or (self.path.is_file() and _is_linked_to_any(self.path, inputs)):
            raise InputError(f"{self.name} is also an input.")
        if self.path.is_file() and not inputs.isdisjoint(self.path.parents) and not is_ours(self.path):
            raise InputError(f"{self.name} is in an input folder, so it is an input too.")

    def beside(self, suffix: str) -> Path:
        return Path(f"{self.path}{suffix}")

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps a second command out. The system lifts the lock when this one ends, however it ends."""
        if self.path is None:
            yield
            return
        from filelock import FileLock, Timeout

        try:
            held = FileLock(self._hidden(".lock")).acquire(blocking=False)
        except Timeout:
            raise InputError(f"Another command is writing {self.name}. Wait for it, or name another file.") from None
        with held:
            try:
                yield
            finally:
                with suppress(OSError):  # safe while it is held: filelock checks that what it locked is still there
                    self._hidden(".lock").unlink()

    @contextmanager
    def claimed(self) -> Iterator[None]:
        """`locked`, for a command that can't resume."""
        with self.locked():
            if self.path and self.path.exists() and not self.overwrite:
                raise InputError(f"{self.name} exists. Pass --overwrite to replace it.")
            yield

    @contextmanager
    def open(self, path: Path | None = None) -> Iterator[IO[bytes]]:
        """A file, by default the output, is replaced only once the new one is whole."""
        if self.path is None:
            with Path(self.name).open("wb") if self.name else _standard_output() as stream:
                yield stream
            return
        path, draft = path or self.path, self._hidden(".draft")
        try:
            with draft.open("wb") as file:
                with suppress(OSError):
                    shutil.copymode(path, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def _hidden(self, suffix: str) -> Path:
        return self.beside(suffix).with_name(f".{self.beside(suffix).name}")


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    yield sys.stdout.buffer
    sys.stdout.buffer.flush()


def _files_named(options: Namespace) -> list[str]:
    lists = [value for name in ("candidates", "exclude", "stop_words") for value in getattr(options, name) or ()]
    return [*options.inputs, *filter(os.path.isfile, [*lists, options.labels or ""])]


def _is_linked_to_any(path: Path, others: set[Path]) -> bool:
    """A hard link, or another letter case where the disk ignores case."""
    return any(os.path.isfile(other) and path.samefile(other) for other in others)  # noqa: PTH113
