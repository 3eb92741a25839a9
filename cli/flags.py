"""How every command spells its flags."""

from typing import Any


def add_flag(group: Any, name: str, help_text: str, **settings: Any) -> None:
    """Flags take hyphens, or underscores as the pipeline's options do."""
    group.add_argument(*dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"]), help=help_text, **settings)
