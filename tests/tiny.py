"""Tiny models and corpora, made in memory."""

import json
import string
from functools import cache
from random import Random

import numpy as np
import torch
from tokenizers.pre_tokenizers import ByteLevel
from transformers import BertTokenizer, RobertaTokenizer

from hybridmatch import CandidateBuilder, HybridMatchConfig, HybridMatchForKeyphraseExtraction
from hybridmatch.text_options import Options
from hybridmatch.text_records import Recorder
from hybridmatch.text_scores import Outputs, Ranking

TOPICS = ["wild yeast", "solar panel", "neural network", "coral reef", "tax law", "jazz"]
FILLER = "people often talk about things near old towns while others quietly watch some big green trees".split()
EVERYDAY = {"everyday_candidates": True, "max_name_words": 8, "use_marks": True, "counts_keyphrases": True}
ENCODERS = {
    "bert": {"model_type": "bert"},
    "minilm": {"model_type": "bert", "num_attention_heads": 4, "num_hidden_layers": 3},
    "roberta": {"model_type": "roberta", "pad_token_id": 1, "max_position_embeddings": 514},
    "modernbert": {"model_type": "modernbert", "pad_token_id": 0, "local_attention": 16}
    | dict.fromkeys(["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 2),
    "convolutions": {"model_type": "hybridmatch_convolutions", "edge_token_ids": [0, 2, 3], "num_hidden_layers": 2},
}


def tiny_tokenizer(encoder="bert"):
    if encoder in ("roberta", "modernbert"):
        tokens = ["<s>", "<pad>", "</s>", "<unk>", "<mask>", *sorted(ByteLevel.alphabet())]
        return RobertaTokenizer(vocab={token: index for index, token in enumerate(tokens)}, merges=[])
    letters = string.ascii_lowercase + string.digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *string.punctuation, *(f"##{c}" for c in letters)]
    tokens += [*FILLER, *" ".join(TOPICS).split()]
    return BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})


def tiny_model(encoder="bert", **fields):
    torch.manual_seed(0)
    tokenizer = tiny_tokenizer(encoder)
    shape = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    encoder_config = shape | ENCODERS[encoder] | {"vocab_size": len(tokenizer), "initializer_range": 0.2}
    sizes = {"word_size": 12, "phrase_size": 16, "window_size": 64}
    model = HybridMatchForKeyphraseExtraction(HybridMatchConfig(encoder_config=encoder_config, **sizes | fields))
    model.tokenizer = tokenizer
    return model.eval()


@cache
def tiny_builder(**fields):
    return CandidateBuilder.for_model(tiny_model(**fields))


def words(text, language="en", builder=None):
    found = (builder or tiny_builder(**EVERYDAY)).build([text], [language]).words
    return list(map(found.spelling, range(len(found))))


def candidates(text, language="en", builder=None):
    batch = (builder or tiny_builder(**EVERYDAY)).build([text], [language])
    starts, ends = batch.mentions.starts, batch.mentions.starts + batch.mentions.lengths - 1
    return {text[start:end] for start, end in zip(batch.words.starts[starts], batch.words.ends[ends], strict=True)}


def ranked_as(text, order, gap=1.0, **options):
    """What selection makes of a text if the model likes the phrases in this order, each `gap` less than the last."""
    options = Options().updated({"threshold": 0.001} | options)
    batch = tiny_builder(**EVERYDAY).build([text], given=options.candidates)
    logits = np.full(len(batch.phrases), -99.0, np.float32)
    for rank, phrase in enumerate(order):
        logits[batch.phrases_in([[phrase]])] = -gap * rank
    parts = np.outer(logits[batch.phrases.ids], np.float32([1, 0, 0, 0]))
    ranking = Ranking(batch, Outputs(parts, np.ones((1, 1)), None), {"score_scale": [1, 0, 0]})
    return Recorder(ranking, options).records(0)


def labelled_documents(count):
    random = Random(0)
    for index in range(count):
        topics = random.sample(TOPICS, 2)
        sentences = [
            f"{' '.join(random.sample(FILLER, random.randint(1, 6)))} {topic} {random.choice(FILLER)}."
            for topic in topics
        ]
        yield {"id": f"doc{index}", "text": " ".join(sentences), "keyphrases": topics}


def write_corpus(path, count):
    return write_lines(path, labelled_documents(count))


def write_lines(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def read_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def phrases(records):
    return [record["keyphrase"] for record in records]
