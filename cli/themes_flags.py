"""The flags of `hybridmatch themes`."""

from argparse import ArgumentParser

from .extractor_flags import add_keyphrase_flags, add_model_flags
from .flags import add_flag, count
from .input_flags import add_input_flags


def add_themes_flags(parser: ArgumentParser) -> None:
    add_input_flags(parser)
    group = parser.add_argument_group("themes")
    add_flag(group, "group_by", "show what sets each of this column's values or periods apart", metavar="COLUMN")
    periods = ["day", "week", "month", "quarter", "year"]
    add_flag(group, "period", "how to group dates (one that suits them)", choices=periods)
    add_flag(group, "date_order", "for dates such as 03/04/2025", choices=["day-first", "month-first"])
    add_flag(group, "min_documents", "the fewest that make a theme (2)", type=count, default=2, metavar="N")
    add_flag(group, "max_themes", "the most in each list (20; in jsonl and csv, 1000)", type=count, metavar="N")
    add_flag(group, "keep_shared", "count copies, signatures and quotations too", action="store_true")
    add_keyphrase_flags(parser)

    group = parser.add_argument_group("output")
    formats = ["table", "jsonl", "csv", "html"]
    add_flag(group, "format", "by default a table, or what --output's name says", choices=formats)
    group.add_argument("-o", "--output", help="write to this file", metavar="FILE")
    add_flag(group, "overwrite", "replace --output if it exists", action="store_true")
    add_model_flags(parser)
