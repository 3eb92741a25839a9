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
        name = HfApi().create_repo(name, private=not settings.hub_public, exist_ok=True).repo_id
        HfApi().auth_check(name, write=True)
    except Exception as error:
        raise InputError(f"Can't push to {name}: {error}") from error
    return name


def push(repository: str, folder: Path, files: list[str]) -> None:
    """Upload just `files`, whatever else the output folder holds."""
    additions = [CommitOperationAdd(file, folder / file) for file in files]
    try:
        HfApi().create_commit(repository, additions, commit_message="Upload a HybridMatch checkpoint")
    except Exception as error:
        raise InputError(
            f"The upload failed: {error}\nThe model is safe in {folder}. To try again, add --resume_from_checkpoint."
        ) from error
