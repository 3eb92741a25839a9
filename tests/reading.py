"""Read inputs as the commands do, without a model."""

from argparse import ArgumentParser
from pathlib import Path
from types import SimpleNamespace

from hybridmatch.formats.text import InputError
from hybridmatch_cli.input_flags import add_input_flags
from hybridmatch_cli.sources import Sources

CASES = Path(__file__).parent / "cases" / "files"


def read(*arguments, **settings):
    """The `items`, and their `ids`, `texts`, `problems` and `notes`."""
    parser = ArgumentParser()
    add_input_flags(parser)
    result = SimpleNamespace(ids=[], texts=[], problems=[], notes=[])
    options = parser.parse_args(map(str, arguments))
    result.items = list(Sources(options, ignored=[], notify=result.notes.append, **settings))
    for item in result.items:
        try:
            result.texts.append(item.read())
            result.ids.append(item.id)
        except InputError as error:
            result.problems.append(f"{item.place}: {error}")
    return result


def texts(*arguments):
    result = read(*arguments)
    assert not result.problems
    return result.texts


def problem(*arguments):
    [only] = read(*arguments).problems
    return only


def saved(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path
