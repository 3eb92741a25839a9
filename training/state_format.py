"""The version of a saved training state, and how an older state becomes a current one."""

import json
from pathlib import Path
from typing import Any

from ..checkpoint import NAMED

STATE_FORMAT_VERSION = 3
# Formats 1 and 2 hold no whole config, and an upgrade replaces the bundled checkpoint that their runs began with.
OLD_CONFIGS = Path(__file__).parent / "old_configs"
RELEASES = {1: "0.1.0", 2: "0.2.0"}
FIRST_BUNDLED_CHECKSUM = 1388470918
# Today's English checkpoint still has the tokenizer of those two.
TOKENIZER_FILES = ("tokenizer.json", "tokenizer_config.json")


def upgrade(state: dict[str, Any]) -> dict[str, Any]:
    """An old state keeps its `format_version`, as its data is known in another way. See `old_data.py`."""
    if state["format_version"] == STATE_FORMAT_VERSION:
        return state
    identity = {"trained_layers": None, "teacher": None} | state["identity"]
    upgraded = state | {"identity": identity, "total_steps": identity["number of steps"]}
    if not state.get("from_bundled", identity["starting model"] == FIRST_BUNDLED_CHECKSUM):
        return upgraded | {"bundled": None, "config": None}

    config = json.loads((OLD_CONFIGS / f"{RELEASES[state['format_version']]}.json").read_bytes())
    config["encoder_config"] |= identity["encoder"]
    if identity["dropout"] is not None:
        rates = ("hidden_dropout_prob", "attention_probs_dropout_prob")
        config["encoder_config"] |= dict.fromkeys(rates, identity["dropout"])
    return upgraded | {
        "bundled": "english",
        "config": config | identity["model"] | state.get("config", {}),
        "tokenizer": {name: Path(NAMED["english"], name).read_bytes() for name in TOKENIZER_FILES},
    }
