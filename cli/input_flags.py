"""The flags that say what to read, and how."""

from argparse import ArgumentParser
from typing import Any

from .flags import add_flag


def add_input_flags(parser: ArgumentParser) -> None:
    """All that `Sources` needs."""
    parser.add_argument("inputs", nargs="*", metavar="INPUT", help="files, folders, URLs, or - for standard input")
    group = parser.add_argument_group("input")
    joined = "a table's column of texts; repeat it to join several"
    add_flag(group, "text_column", joined, action="append", metavar="NAME")
    add_flag(group, "id_column", "a table's column of ids", metavar="NAME")
    add_file_flags(group)
    add_flag(group, "input_format", "read every input as if its name ended so: txt, html, csv, ...", metavar="SUFFIX")
    add_flag(group, "timeout", "how long a URL may take (30)", type=float, default=30, metavar="SECONDS")
    add_flag(group, "max_download_mb", "how large a URL may be (20)", type=float, default=20, metavar="MB")


def add_file_flags(group: Any) -> None:
    """What a file may not say of itself. The commands that read labelled data take these too."""
    add_flag(group, "sheet", "the sheet of a workbook to read (every visible one)", metavar="NAME")
    add_flag(group, "no_header", "a table's first row is data; its columns are named 1, 2, ...", action="store_true")
    add_flag(group, "encoding", "such as cp1251 or shift_jis (UTF-8, UTF-16 or Windows-1252)", metavar="NAME")
