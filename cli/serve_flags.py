"""The flags of `hybridmatch serve`."""

from argparse import ArgumentParser

from .extractor_flags import add_keyphrase_flags, add_model_flags
from .flags import add_flag, count

TOKEN_VARIABLE = "HYBRIDMATCH_TOKEN"


def add_serve_flags(parser: ArgumentParser) -> None:
    parser.description = (
        "Serve keyphrases over HTTP at POST /extract, with a page for trying it at /. The keyphrase flags are the "
        f"defaults of every request. If {TOKEN_VARIABLE} is set, requests must bring it as a bearer token."
    )
    group = parser.add_argument_group("server")
    add_flag(group, "host", "the address to listen on; 0.0.0.0 is all (%(default)s)", default="127.0.0.1")
    add_flag(group, "port", "0 takes a free one (%(default)s)", type=port, default=8000, metavar="N")
    add_flag(group, "max_bytes", "the largest body (%(default)s)", type=count, default=2_000_000, metavar="N")
    add_flag(group, "max_queue", "the most requests at a time (%(default)s)", type=count, default=256, metavar="N")
    add_keyphrase_flags(parser)
    add_model_flags(parser, with_workers=False)


def port(text: str) -> int:
    if not 0 <= int(text) < 2**16:
        raise ValueError(text)
    return int(text)
