"""What a training run can be told, by flags or by a recipe."""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

import yaml
from transformers import HfArgumentParser

from ..checkpoint import NAMED, location_of
from ..formats.text import InputError

RECIPES = Path(__file__).parent / "recipes"
# These three are nested, so only a recipe sets them.
RECIPE_SECTIONS = ("model", "encoder", "corpora")
POSITIVE = (
    "num_train_epochs", "max_train_steps", "batch_size", "per_device_train_batch_size", "learning_rate",
    "head_learning_rate", "max_windows", "max_validation_documents", "best_k", "eval_steps", "checkpointing_steps",
    "trained_layers", "teacher_weight",
)  # fmt: skip


def option(default: Any, help_text: str, **argparse_options: Any) -> Any:
    return field(default=default, metadata={"help": help_text, **argparse_options})


@dataclass
class Flags:
    """The settings that have a flag."""

    recipe: str | None = option(None, "A YAML file of settings, or the name of a bundled one. Flags override it.")
    model_name_or_path: str | None = option(
        None, "english, fast, multilingual, another checkpoint or a BERT-like encoder. By default, what suits the data."
    )
    output_dir: str = option("output", "Where the best checkpoint goes.")
    overwrite_output_dir: bool = option(False, "Replace the run or model that --output_dir holds.")
    resume_from_checkpoint: str | None = option(
        None, "Go on with the run in --output_dir, or in the folder given.", nargs="?", const="latest"
    )

    use_im: bool | None = option(None, "Switch interaction-focused matching on or off in a new model.")
    use_rm: bool | None = option(None, "Switch representation-focused matching on or off in a new model.")

    dataset_name: str | None = option(None, "A dataset on the Hub. With no data named, it is midas/openkp.")
    dataset_config_name: str | None = option(None, "That dataset's configuration.")
    train_file: list[str] | None = option(None, "JSON Lines, CSV, TSV, Excel or Parquet files.")
    validation_file: list[str] | None = option(None, "Without one, a tenth of the training data is set aside.")
    unlabelled_file: list[str] | None = option(None, "Files of texts without keyphrases, for --teacher to rank.")
    test_file: str | None = option(None, "Texts to write predictions.jsonl for, in the form of OpenKP's script.")
    data_dir: str | None = option(None, "The folder of a recipe's corpora, as NAME/train.jsonl or .jsonl.gz.")
    text_column: str | None = option(None, "The column of texts.")
    keyphrases_column: str | None = option(None, "The column of keyphrases: lists, or delimited cells.")
    keyphrase_separator: str | None = option(None, "What parts a cell's keyphrases, if not ; | or a comma.")
    sheet: str | None = option(None, "The sheet of a workbook to read. Without it, every visible one.")
    no_header: bool = option(False, "A table's first row is data, and its columns are named 1, 2, ...")
    encoding: str | None = option(None, "The files' encoding, if not UTF-8, UTF-16 or Windows-1252.")
    max_windows: int | None = option(None, "Train on only this many windows of each document.")
    augment: float = option(0.0, "The share of documents that are reshaped to look like web text.")
    teacher: str | None = option(None, "A checkpoint whose rankings are learned beside the labels, such as english.")
    teacher_weight: float = option(1.0, "What each of the teacher's habits counts for, where the labels count for 1.")

    num_train_epochs: float = option(3.0, "Passes over the data.")
    max_train_steps: int | None = option(None, "The number of updates. Overrides --num_train_epochs.")
    batch_size: int = option(8, "Documents in one update, on any number of devices.")
    per_device_train_batch_size: int = option(16, "The most documents in a forward pass. It only bounds memory.")
    learning_rate: float | None = option(None, "The encoder's peak rate: 1e-4, or 3e-3 if it has no transformer.")
    head_learning_rate: float = option(1e-3, "The peak learning rate of everything else.")
    weight_decay: float = option(0.01, "AdamW's weight decay.")
    warmup_ratio: float = option(0.1, "The share of the updates that warm up.")
    dropout: float | None = option(None, "The encoder's dropout, if not its own. 0 is much faster on a CPU.")
    freeze_embeddings: bool = option(False, "Leave the encoder's token embeddings as they are.")
    trained_layers: int | None = option(None, "Train only this many of the encoder's top layers, which is faster.")
    mixed_precision: str = option("auto", "auto takes what the hardware has.", choices=["auto", "no", "bf16", "fp16"])
    seed: int = option(0, "Seeds the new weights, the order, the augmentation and dropout.")
    dataloader_num_workers: int | None = option(None, "Processes that prepare batches: none on a CPU, 4 for a GPU.")

    eval_steps: int | None = option(None, "Validate this often. By default, after each epoch.")
    best_k: int = option(5, "The best checkpoint is the one with the highest validation F1 at this K.")
    max_validation_documents: int | None = option(None, "Validate on only this many documents of each corpus.")
    checkpointing_steps: int = option(200, "Save the state of the run this often, and at each validation.")
    save_dtype: str = option("float32", "How the weights are stored.", choices=["float32", "float16"])

    push_to_hub: bool = option(False, "Upload the best checkpoint and its card.")
    hub_model_id: str | None = option(None, "The repository. By default, the name of --output_dir.")
    hub_public: bool = option(False, "Make a new repository public.")


@dataclass
class Settings(Flags):
    """The flags, and a recipe's sections."""

    model: dict[str, Any] = field(default_factory=dict)  # fields of HybridMatchConfig
    encoder: dict[str, Any] = field(default_factory=dict)  # fields of the encoder's config
    corpora: list[dict[str, Any]] = field(default_factory=list)  # fields of CorpusPlan

    def __post_init__(self) -> None:
        self.model |= {name: getattr(self, name) for name in ("use_im", "use_rm") if getattr(self, name) is not None}
        for name in POSITIVE:
            if (value := getattr(self, name)) is not None and not value > 0:
                raise InputError(f"--{name} must be more than 0, not {value}.")
        for name in ("augment", "warmup_ratio", "dropout"):
            if not 0 <= (getattr(self, name) or 0) <= 1:
                raise InputError(f"--{name} must be from 0 to 1, not {getattr(self, name)}.")
        if self.seed < 0:
            raise InputError(f"--seed must be 0 or more, not {self.seed}.")
        if self.train_file and self.dataset_name:
            raise InputError("Give --train_file or --dataset_name, not both.")
        if self.unlabelled_file and not self.teacher:
            raise InputError("--unlabelled_file needs a --teacher to rank its texts.")
        if self.teacher and Path(location_of(self.teacher)).resolve() == Path(self.output_dir).resolve():
            raise InputError("--output_dir is the teacher's folder, and the student would overwrite it.")

    @property
    def bundled_start(self) -> str | None:
        """The name of the bundled checkpoint that the run starts from, if it does."""
        start = self.model_name_or_path and Path(location_of(self.model_name_or_path)).resolve()
        return next((name for name, folder in NAMED.items() if Path(folder).resolve() == start), None)


def parse_settings(arguments: Sequence[str] | None = None) -> Settings:
    parser = HfArgumentParser(
        Flags, description="Train or fine-tune HybridMatch.", formatter_class=argparse.HelpFormatter
    )
    name = parser.parse_args(arguments).recipe
    recipe = read_recipe(name) if name else {}
    sections = {section: recipe.pop(section) for section in RECIPE_SECTIONS if section in recipe}
    # As flags, the recipe's values get the flags' checks. YAML alone would read 5e-5 as a string.
    recipe_flags = [
        str(word)
        for key, value in recipe.items()
        if value is not None
        for word in (f"--{key}", *(value if isinstance(value, list) else [value]))
    ]
    flags = parser.parse_args(arguments, namespace=parser.parse_args(recipe_flags))
    return Settings(**vars(flags), **sections)


def read_recipe(name: str, extended_by: tuple[Path, ...] = ()) -> dict[str, Any]:
    bundled = {path.stem: path for path in sorted(RECIPES.glob("*.yaml"))}
    path = bundled.get(name, Path(*(path.parent for path in extended_by[-1:]), name)).resolve()
    if path in extended_by:
        raise InputError(f"{path} extends itself.")
    if not path.is_file():
        raise InputError(f"There is no recipe {name!r}. Give a YAML file, or one of {', '.join(bundled)}.")
    try:
        recipe = yaml.safe_load(path.read_bytes()) or {}
    except yaml.YAMLError as error:
        raise InputError(f"{path}: {error}") from error
    if not isinstance(recipe, dict):
        raise InputError(f"{path}: a recipe has a `name: value` line for each setting.")
    recipe = {key: value for key, value in recipe.items() if value is not None or key not in RECIPE_SECTIONS}
    if "extends" in recipe:
        base = read_recipe(recipe.pop("extends"), (*extended_by, path))
        recipe = base | recipe | {part: base.get(part, {}) | recipe.get(part, {}) for part in ("model", "encoder")}
    if unknown := recipe.keys() - {setting.name for setting in fields(Settings)}:
        raise InputError(f"{path}: unknown settings: {', '.join(sorted(map(str, unknown)))}.")
    return recipe
