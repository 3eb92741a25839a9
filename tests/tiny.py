"""Tiny models and corpora, made in memory."""

import json
import string
from random import Random

import torch
from tokenizers.pre_tokenizers import ByteLevel
from transformers import AutoConfig, BertTokenizer, RobertaTokenizer

from hybridmatch import HybridMatchConfig, HybridMatchForKeyphraseExtraction

TOPICS = ["wild yeast", "solar panel", "neural network", "coral reef", "tax law", "jazz"]
FILLER = "people often talk about things near old towns while others quietly watch some big green trees".split()
ENCODERS = {
    "bert": {"model_type": "bert"},
    "minilm": {"model_type": "bert", "num_attention_heads": 4, "num_hidden_layers": 3},
    "roberta": {"model_type": "roberta", "pad_token_id": 1, "max_position_embeddings": 514},
    "modernbert": {"model_type": "modernbert", "pad_token_id": 0, "local_attention": 16}
    | dict.fromkeys(["bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 2),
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
    encoder_config = AutoConfig.for_model(**shape | ENCODERS[encoder], vocab_size=len(tokenizer), initializer_range=0.2)
    sizes = {"word_size": 12, "phrase_size": 16, "window_size": 64}
    model = HybridMatchForKeyphraseExtraction(HybridMatchConfig(encoder_config=encoder_config, **sizes | fields))
    model.tokenizer = tokenizer
    return model.eval()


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
