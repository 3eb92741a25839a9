"""The version of a saved training state, and how an older state becomes a current one."""

from typing import Any

STATE_FORMAT_VERSION = 2
# Version 1 left the config out, so this is what a run from the checkpoint of release 0.1.0 had.
FIRST_BUNDLED_CHECKSUM = 1388470918
FIRST_BUNDLED_CONFIG = {
    "styles": {"balanced": [2, 2, 1, 1, 0.3], "keywords": [0, 0, 1, 1, 1], "phrases": [1, 1, 0, 0, 0]},
    "habit_temperature": 3.0,
    "score_scale": [1.1141, 0.3458, 1.3957, 0.736, -0.4628, 0.8087, -0.481],
}


def upgrade(state: dict[str, Any]) -> dict[str, Any]:
    if state["format_version"] > 1:
        return state
    identity = state["identity"]
    return state | {
        "format_version": 2,
        "from_bundled": identity["starting model"] == FIRST_BUNDLED_CHECKSUM,
        "config": FIRST_BUNDLED_CONFIG | identity["model"],
        "identity": identity | {"trained_layers": None, "teacher": None},
    }
