"""The flags of the commands that read labelled data."""

from argparse import ArgumentParser
from typing import Any

from .flags import add_flag, count, counts, names
from .input_flags import add_file_flags


def add_benchmark_flags(parser: ArgumentParser) -> None:
    _add_data(parser)
    systems = (
        "any of hybridmatch, fast, multilingual, a checkpoint, tfidf, textrank, yake, yake-rust, keybert[:ENCODER], "
        "llm and a file of predictions, with commas between; ours take :STYLE, :torch, :float32 and :1core "
        "(%(default)s)"
    )
    add_flag(parser, "systems", systems, type=names, default="hybridmatch,tfidf,textrank")
    protocols = "paper: stemmed, macro; openkp: unstemmed, macro; promptrank: stemmed, micro, as in Table 9 (paper)"
    add_flag(parser, "protocol", protocols, choices=["paper", "openkp", "promptrank"], default="paper")
    add_flag(parser, "k", "the cut-offs, such as 5,10 (the protocol's)", type=counts)
    add_flag(parser, "by", "also score each value of this column, such as language", metavar="COLUMN")
    group = _add_endpoint(parser)
    add_flag(group, "llm_prompt", "keywords, keyphrases, json, or a file that says {document} (json)", default="json")


def add_speed_flags(parser: ArgumentParser) -> None:
    _add_data(parser, nargs="+")
    systems = "hybridmatch,multilingual,fast:1core,yake-rust,yake,keybert"
    add_flag(parser, "systems", "as for benchmark (%(default)s)", type=names, default=systems)
    add_flag(parser, "rounds", "how many turns the documents are shared among (3)", type=count, default=3, metavar="N")


def add_audit_flags(parser: ArgumentParser) -> None:
    _add_data(parser)
    add_flag(parser, "worst", "how many of the worst documents to list (10)", type=count, default=10, metavar="N")
    _add_endpoint(parser)


def add_experiments_flags(parser: ArgumentParser) -> None:
    _add_data(parser, plots=False)
    parser.epilog = "DATA is what gets scored. Every other flag, such as --train_file, goes to train.py."
    add_flag(parser, "output_dir", "where the runs go; the same command resumes them", required=True, metavar="FOLDER")
    encoders = "google-bert/bert-base-cased,FacebookAI/roberta-base"
    add_flag(parser, "encoders", "(%(default)s)", type=names, default=encoders)
    add_flag(parser, "recipes", "(%(default)s)", type=names, default="spankpe,chunkkpe,rankkpe,paper,paper_im,paper_rm")
    add_flag(parser, "seeds", "(%(default)s)", type=lambda text: [int(seed) for seed in names(text)], default="0,1")


def _add_data(parser: ArgumentParser, nargs: str | None = None, plots: bool = True) -> None:
    parser.allow_abbrev = False
    parser.add_argument("data", nargs=nargs, metavar="DATA", help="a file that train.py could read, or a Hub dataset")
    add_flag(parser, "text_column", "the column of texts", metavar="NAME")
    add_flag(parser, "keyphrases_column", "the column of gold keyphrases", metavar="NAME")
    add_flag(parser, "keyphrase_separator", "what parts a cell's keyphrases, if not ; | or a comma", metavar="MARK")
    add_file_flags(parser)
    add_flag(parser, "split", "a Hub dataset's split (validation)", default="validation")
    add_flag(parser, "limit", "use only the first N documents that have keyphrases", type=count, metavar="N")
    add_flag(parser, "format", "how to print the result", choices=["table", "markdown", "jsonl"], default="table")
    if plots:
        add_flag(parser, "plot", "also draw it, in a .png, .svg or .pdf file", metavar="FILE")
        add_flag(parser, "overwrite", "replace --plot if it exists", action="store_true")


def _add_endpoint(parser: ArgumentParser) -> Any:
    group = parser.add_argument_group("language model", "The key, if it needs one, is read from OPENAI_API_KEY.")
    add_flag(group, "llm_url", "an OpenAI-compatible endpoint, such as http://localhost:8000/v1", metavar="URL")
    add_flag(group, "llm_model", "the model's name there", metavar="NAME")
    add_flag(
        group, "llm_max_words", "send only this many words of a text (3000)", type=count, default=3000, metavar="N"
    )
    add_flag(group, "llm_max_tokens", "the longest reply (512)", type=count, default=512, metavar="N")
    add_flag(group, "llm_timeout", "how long a reply may take (120)", type=float, default=120, metavar="SECONDS")
    add_flag(group, "llm_concurrency", "requests at a time (4)", type=count, default=4, metavar="N")
    add_flag(group, "llm_cache", "the SQLite file of replies (in the Hugging Face cache)", metavar="FILE")
    return group
