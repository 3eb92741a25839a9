"""The flags that `load_extractor` reads."""

from argparse import ArgumentParser

from .flags import add_flag, count


def add_keyphrase_flags(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("keyphrases", "PHRASES is a,b,c or a file with one on each line.")
    add_flag(group, "top_k", "how many for each text (up to 5, while they are worth showing)", type=int, metavar="K")
    add_flag(group, "threshold", "the least score, from 0 to 1", type=float, metavar="SCORE")
    add_flag(group, "min_words", "the fewest words in a phrase", type=int, metavar="N")
    add_flag(group, "max_words", "the most words in a phrase", type=int, metavar="N")
    add_flag(group, "style", "balanced (the default), phrases (descriptive) or keywords (short)")
    add_flag(group, "diversity", "from 0 to 1: trade score for phrases that differ in meaning", type=float, metavar="D")
    listed = {"action": "append", "metavar": "PHRASES"}
    vocabulary = group.add_mutually_exclusive_group()
    add_flag(vocabulary, "candidates", "rank only these", **listed)
    add_flag(vocabulary, "labels", "tag texts with your own labels: a table of label and aliases", metavar="FILE")
    add_flag(group, "exclude", "never return these", **listed)
    add_flag(group, "stop_words", "never return a phrase that holds one of these", **listed)
    add_flag(group, "focus", "words or a sentence to lean the ranking toward", metavar="TEXT")
    add_flag(group, "language", "the texts' ISO 639-1 code, such as de (detected for each text)", metavar="CODE")
    add_flag(group, "explain", "add what each part of the model gave", action="store_true", default=None)


def add_model_flags(parser: ArgumentParser, with_workers: bool = True) -> None:
    group = parser.add_argument_group("model")
    add_flag(group, "model", "english (the default), fast, multilingual, or a checkpoint's folder or Hub name")
    add_flag(group, "backend", "what runs it (onnx, unless --device or --dtype is named)", choices=["torch", "onnx"])
    add_flag(group, "device", "where torch runs: cpu, cuda:0, ... (cpu)")
    precisions = ["auto", "float32", "bfloat16", "float16"]
    add_flag(group, "dtype", "torch's precision (the fastest at hand)", choices=precisions)
    add_flag(group, "batch_size", "how many texts are read together (64)", type=count, metavar="N")
    if with_workers:
        add_flag(group, "workers", "use N processes, of one core each (one, on all cores)", type=count, metavar="N")
