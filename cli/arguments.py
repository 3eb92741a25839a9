"""The commands. Each has its flags in a module that is quick to import, and `run` in the module of its name."""

from argparse import ArgumentParser
from importlib import import_module
from typing import NamedTuple


class Command(NamedTuple):
    purpose: str
    flags: str  # the module that has `add_COMMAND_flags(parser)`
    extra: str | None = None  # what it needs beyond a plain install


COMMANDS = {
    "extract": Command("print the keyphrases of files, folders and URLs", "extract_flags"),
    "serve": Command("serve keyphrases over HTTP, with a page for trying it", "serve_flags", "serve"),
    "themes": Command("find what many texts are about, and how groups and periods differ", "themes_flags"),
    "benchmark": Command("score extractors on labelled data", "labelled_flags", "train"),
    "speed": Command("time extractors side by side", "labelled_flags", "train"),
    "audit": Command("have a language model rate the gold keyphrases", "labelled_flags", "train"),
    "experiments": Command("train and score the paper's Tables 3 and 4", "labelled_flags", "train"),
}


def make_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="hybridmatch", description="Keyphrase extraction with HybridMatch.")
    parsers = parser.add_subparsers(dest="command", required=True)
    for name, (purpose, flags, _) in COMMANDS.items():
        add_flags = getattr(import_module(f".{flags}", __package__), f"add_{name}_flags")
        add_flags(parsers.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."))
    return parser
