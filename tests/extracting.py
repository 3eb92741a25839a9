"""Run `hybridmatch extract` with a tiny checkpoint, and read what it wrote."""

import csv
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from tiny import read_lines

from hybridmatch import Extractor


@pytest.fixture
def cli(command, checkpoint):
    return lambda *arguments: command("extract", "--model", checkpoint, *arguments)


@pytest.fixture
def start(command, checkpoint):
    """The command in a process and a group of its own. The graphs are exported first, so that it needs no torch."""
    Extractor(checkpoint)

    @contextmanager
    def started(*arguments, **settings):
        line = [sys.executable, "-m", "hybridmatch_cli", "extract", "--model", checkpoint, *map(str, arguments)]
        with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, start_new_session=True, **settings) as job:
            try:
                yield job
            finally:
                job.kill()

    return started


def wait_for(name, job):
    while not (Path(name).exists() and Path(name).stat().st_size):
        assert job.poll() is None, job.stderr.read()
        time.sleep(0.005)


def lines_of(name):
    return read_lines(Path(name).read_text())


def ids(name):
    return [line["id"] for line in lines_of(name)]


def write_rows(name, rows):
    with Path(name).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def read_rows(name):
    with Path(name).open(newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file))


def folder():
    """All that the current folder holds."""
    return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}
