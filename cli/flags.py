"""How every command spells its flags."""

from typing import Any


def add_flag(group: Any, name: str, help_text: str, **settings: Any) -> None:
    """Flags take hyphens, or underscores as the pipeline's options do."""
    group.add_argument(*dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"]), help=help_text, **settings)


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
