"""Write the training states in this folder: `python make.py RELEASE`, with that release of hybridmatch installed.

Each is a run on `labelled.jsonl` that was stopped after three steps, from the tiny checkpoint in `start`.
"""

import shutil
import string
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from transformers import BertConfig, BertTokenizer

from hybridmatch import HybridMatchConfig, HybridMatchForKeyphraseExtraction
from hybridmatch.training import settings
from hybridmatch.training.output_folder import OutputFolder
from hybridmatch.training.run import run

HERE = Path(__file__).parent
RELEASE = HERE / sys.argv[1]
WORDS = "people talk towns watch trees wild yeast solar panel neural network coral reef tax law jazz".split()


def write_start(folder):
    torch.manual_seed(0)
    letters = string.ascii_lowercase
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters, *(f"##{c}" for c in letters), *WORDS]
    shape = {"hidden_size": 4, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 4}
    encoder = BertConfig(**shape, vocab_size=len(tokens), max_position_embeddings=64)
    habits = {"habits": ["a", "b"], "styles": {"balanced": [2, 1]}, "habit_temperature": 1.5}
    config = HybridMatchConfig(encoder_config=encoder, word_size=4, phrase_size=4, window_size=64, **habits)
    model = HybridMatchForKeyphraseExtraction(config)
    model.tokenizer = BertTokenizer(vocab={token: index for index, token in enumerate(tokens)})
    model.save_pretrained(folder)
    for code in folder.glob("*.py"):
        code.unlink()


def write_state(name, *flags):
    with TemporaryDirectory() as output:
        data = ["--train_file", str(HERE / "labelled.jsonl"), "--output_dir", output, "--checkpointing_steps", "3"]
        with suppress(KeyboardInterrupt):
            run(settings.parse_settings([*data, "--mixed_precision", "no", *flags]))
        shutil.copy(Path(output, "run", "state.pt"), RELEASE / f"{name}.pt")


def save_and_stop(folder, state, save=OutputFolder.save_state):
    save(folder, state)
    raise KeyboardInterrupt


OutputFolder.save_state = save_and_stop
RELEASE.mkdir(exist_ok=True)
start = str(HERE / "start")
write_start(Path(start))
if RELEASE.name != "0.1.0":
    write_state("taught", "--model_name_or_path", start, "--teacher", start)
settings.BUNDLED_CHECKPOINT = start
write_state("bundled", "--model_name_or_path", start, "--dropout", "0.2")
