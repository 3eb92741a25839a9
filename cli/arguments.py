"""The command line's arguments. Nothing here is slow to import."""

import argparse
from typing import Any

from .flags import add_flag as _flag
from .input_flags import add_file_flags, add_input_flags


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="hybridmatch", description="Keyphrase extraction with HybridMatch.")
    commands = parser.add_subparsers(dest="command", required=True)
    _add_extract(commands.add_parser("extract", help="print the keyphrases of files, folders and URLs"))
    _add_benchmark(_labelled_command(commands, "benchmark", "score extractors on labelled data"))
    _add_speed(_labelled_command(commands, "speed", "time extractors side by side", nargs="+"))
    _add_audit(_labelled_command(commands, "audit", "have a language model rate the gold keyphrases"))
    _add_experiments(_labelled_command(commands, "experiments", "train and score the paper's Tables 3 and 4"))
    return parser


def _add_extract(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Extract keyphrases from text, Markdown, HTML, PDF, Word, PowerPoint, e-mail, subtitles, JSON, CSV, TSV, Excel "
        "and Parquet. The exit status is 1 if some input could not be read, and 2 if the command could not run."
    )
    add_input_flags(parser)

    choice = parser.add_argument_group("keyphrases")
    _flag(choice, "top_k", "how many for each text (5)", type=int, metavar="K")
    _flag(choice, "threshold", "the least score, from 0 to 1", type=float, metavar="SCORE")
    _flag(choice, "min_words", "the fewest words in a phrase", type=int, metavar="N")
    _flag(choice, "max_words", "the most words in a phrase", type=int, metavar="N")
    _flag(choice, "style", "balanced (the default), phrases (descriptive) or keywords (short)")
    _flag(choice, "diversity", "from 0 to 1: trade score for phrases that differ in meaning", type=float, metavar="D")
    listed = {"action": "append", "metavar": "PHRASES"}
    _flag(choice, "candidates", "rank only these: a file with one on each line, or a,b,c", **listed)
    _flag(choice, "exclude", "never return these: a file with one on each line, or a,b,c", **listed)
    _flag(choice, "explain", "add what each part of the model gave", action="store_true", default=None)

    writing = parser.add_argument_group("output")
    _flag(
        writing, "format", "by default a table, or what --output's name says", choices=["table", "jsonl", "csv", "html"]
    )
    writing.add_argument("-o", "--output", help="write to this file", metavar="FILE")
    _flag(writing, "include_text", "add the text that the offsets refer to, in jsonl", action="store_true")
    existing = writing.add_mutually_exclusive_group()
    _flag(existing, "resume", "add only the documents that --output lacks", action="store_true")
    _flag(existing, "overwrite", "replace --output if it exists", action="store_true")

    model = parser.add_argument_group("model")
    _flag(model, "model", "a checkpoint's folder or Hub name (the bundled one)")
    _flag(model, "backend", "onnx runs the encoder in int8, and needs the onnx extra", choices=["torch", "onnx"])
    _flag(model, "device", "cpu, cuda:0, ... (a GPU if there is one)")
    _flag(
        model,
        "dtype",
        "the precision (the fastest at hand)",
        choices=["auto", "float32", "bfloat16", "float16"],
    )
    _flag(model, "batch_size", "how many texts are read together (64)", type=count, metavar="N")


def _labelled_command(commands: Any, name: str, purpose: str, nargs: str | None = None) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.", allow_abbrev=False
    )
    parser.add_argument("data", nargs=nargs, metavar="DATA", help="a file that train.py could read, or a Hub dataset")
    _flag(parser, "text_column", "the column of texts", metavar="NAME")
    _flag(parser, "keyphrases_column", "the column of gold keyphrases", metavar="NAME")
    _flag(parser, "keyphrase_separator", "what parts a cell's keyphrases, if not ; | or a comma", metavar="MARK")
    add_file_flags(parser)
    _flag(parser, "split", "a Hub dataset's split (validation)", default="validation")
    _flag(parser, "limit", "use only the first N documents", type=count, metavar="N")
    _flag(parser, "format", "how to print the result", choices=["table", "markdown", "jsonl"], default="table")
    if name != "experiments":
        _flag(parser, "plot", "also draw it, in a .png, .svg or .pdf file", metavar="FILE")
        _flag(parser, "overwrite", "replace --plot if it exists", action="store_true")
    return parser


def _add_benchmark(parser: argparse.ArgumentParser) -> None:
    systems = (
        "any of hybridmatch, a checkpoint, tfidf, textrank, yake, keybert, llm and a file of predictions, with commas "
        "between; ours take :STYLE, :onnx and :float32 (%(default)s)"
    )
    _flag(parser, "systems", systems, type=names, default="hybridmatch,tfidf,textrank")
    protocols = "paper: stemmed, macro; openkp: unstemmed, macro; promptrank: stemmed, micro, as in Table 9 (paper)"
    _flag(parser, "protocol", protocols, choices=["paper", "openkp", "promptrank"], default="paper")
    _flag(parser, "k", "the cut-offs, such as 5,10 (the protocol's)", type=counts)
    group = _add_endpoint(parser)
    _flag(group, "llm_prompt", "keywords, keyphrases, json, or a file that says {document} (json)", default="json")


def _add_speed(parser: argparse.ArgumentParser) -> None:
    ours = ",".join(f"hybridmatch{variant}" for variant in ("", ":float32", ":onnx"))
    _flag(parser, "systems", "as for benchmark (%(default)s)", type=names, default=f"{ours},keybert,yake")
    _flag(parser, "rounds", "how many turns the documents are shared among (3)", type=count, default=3, metavar="N")


def _add_audit(parser: argparse.ArgumentParser) -> None:
    _flag(parser, "worst", "how many of the worst documents to list (10)", type=count, default=10, metavar="N")
    _add_endpoint(parser)


def _add_experiments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "DATA is what gets scored. Every other flag, such as --train_file, goes to train.py."
    _flag(parser, "output_dir", "where the runs go; the same command resumes them", required=True, metavar="FOLDER")
    encoders = "google-bert/bert-base-cased,FacebookAI/roberta-base"
    _flag(parser, "encoders", "(%(default)s)", type=names, default=encoders)
    _flag(parser, "recipes", "(%(default)s)", type=names, default="spankpe,chunkkpe,rankkpe,paper,paper_im,paper_rm")
    _flag(parser, "seeds", "(%(default)s)", type=lambda text: [int(seed) for seed in names(text)], default="0,1")


def _add_endpoint(parser: argparse.ArgumentParser) -> Any:
    group = parser.add_argument_group("language model", "The key, if it needs one, is read from OPENAI_API_KEY.")
    _flag(group, "llm_url", "an OpenAI-compatible endpoint, such as http://localhost:8000/v1", metavar="URL")
    _flag(group, "llm_model", "the model's name there", metavar="NAME")
    _flag(group, "llm_max_words", "send only this many words of a text (3000)", type=count, default=3000, metavar="N")
    _flag(group, "llm_max_tokens", "the longest reply (512)", type=count, default=512, metavar="N")
    _flag(group, "llm_timeout", "how long a reply may take (120)", type=float, default=120, metavar="SECONDS")
    _flag(group, "llm_concurrency", "requests at a time (4)", type=count, default=4, metavar="N")
    _flag(group, "llm_cache", "the SQLite file of replies (in the Hugging Face cache)", metavar="FILE")
    return group


# argparse shows these functions' names in its errors.
def names(text: str) -> list[str]:
    if not (listed := [name.strip() for name in text.split(",") if name.strip()]):
        raise ValueError(text)
    return list(dict.fromkeys(listed))


def count(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def counts(text: str) -> list[int]:
    return [count(part) for part in names(text)]
