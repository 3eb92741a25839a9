"""Publish a checkpoint on the Hugging Face Hub."""

from pathlib import Path

from huggingface_hub import CommitOperationAdd, HfApi, get_token

from ..formats.text import InputError
from .settings import Settings


def check_access(settings: Settings) -> str:
    """Make the repository if it is new, and return its full name. This fails now for all that would fail later."""
    if get_token() is None:
        raise InputError("--push_to_hub needs a token. Run `hf auth login`, or set HF_TOKEN.")
    name = settings.hub_model_id or Path(settings.output_dir).resolve().name
    try:
        return HfApi().create_repo(name, private=not settings.hub_public, exist_ok=True).repo_id
    except Exception as error:
        raise InputError(f"Can't push to {name}: {error}") from error


def push(repository: str, folder: Path, files: list[str]) -> None:
    """Upload just `files`, whatever else the output folder holds."""
    additions = [CommitOperationAdd(file, folder / file) for file in files]
    HfApi().create_commit(repository, additions, commit_message="Upload a HybridMatch checkpoint")
