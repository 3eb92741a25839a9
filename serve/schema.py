"""The shapes and limits of requests and replies, which the OpenAPI document shows. `Options` checks the rest."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

MAX_TEXTS = 1000
# Errors repeat an option's name, a style or a language, so these are kept too short to be someone's text.
MAX_NAME_CHARACTERS = 32

Count = Annotated[int, Field(le=1_000_000)]
Name = Annotated[str, Field(max_length=MAX_NAME_CHARACTERS)]
Phrase = Annotated[str, Field(max_length=100)]
Phrases = Annotated[list[Phrase], Field(fail_fast=True)]


def option(description: str) -> Any:
    """A field that may be left out. It shows no default, as a client that sent null for it would mean another thing."""
    return Field(default_factory=lambda: None, description=description)


class Parameters(BaseModel):
    """Each option that is named takes the place of the server's own."""

    # Unknown names go on to `Options`, which suggests the nearest.
    model_config = ConfigDict(strict=True, extra="allow", json_schema_extra={"additionalProperties": False})

    top_k: Count | None = option("The most phrases; null is no limit. Left out, up to five that are worth showing.")
    threshold: float | None = option("The least score, from 0 to 1.")
    min_words: Count = option("The fewest words in a phrase.")
    max_words: Count | None = option("The most words in a phrase.")
    style: Name = option("balanced, phrases (descriptive) or keywords (short).")
    diversity: float = option("From 0 to 1, how much score to trade for phrases that differ in meaning.")
    candidates: Phrases | dict[Phrase, Phrases] | None = option("Rank only these phrases, or `{label: [aliases]}`.")
    exclude: Phrases | None = option("Never return these phrases.")
    stop_words: Phrases | None = option("Never return a phrase that holds one of these.")
    focus: str | Phrases | None = option("Words or a sentence to lean the ranking toward.")
    language: Name | None = option("The texts' ISO 639-1 code. Without it, each one's is detected.")
    explain: bool = option("Add each record's `explanation`.")
    batch_size: Count | None = option("Read fewer texts together than the server would.")


class Extraction(BaseModel):
    model_config = ConfigDict(
        strict=True,
        extra="forbid",
        json_schema_extra={
            "examples": [{"inputs": "Heat pumps outsold gas boilers last year.", "parameters": {"top_k": 3}}]
        },
    )

    inputs: str | Annotated[list[str | None], Field(max_length=MAX_TEXTS, fail_fast=True)] = Field(
        description="A text, or a list of texts. In a list, null counts as an empty text."
    )
    parameters: Parameters | None = None


class Keyphrase(BaseModel):
    """Offsets count Unicode code points. JavaScript's strings count UTF-16 units, so index `Array.from(text)`."""

    keyphrase: str = Field(description="As the text spells it.")
    key: str = Field(description="The same for all variants of the phrase.")
    score: float = Field(description="The estimated chance that it is a keyphrase.")
    start: int
    end: int
    mentions: list[list[int]] = Field(description="The start and end of each occurrence.")
    label: str = option("Only where `candidates` has labels.")
    explanation: dict[str, float] = option("Only with `explain`.")


class Failure(BaseModel):
    error: str = Field(description="The cause.")


def describe(error: ValidationError) -> str:
    """Where a request has the wrong shape, and how, without any of its values."""
    problems = error.errors(include_input=False, include_url=False)
    # Each member of a union fails in its own way. The one that got past its type, or furthest, is what was meant.
    problem = max(problems, key=lambda problem: (len(problem["loc"]), not problem["type"].endswith("_type")))
    path = problem["loc"]
    if not path or problem["type"] == "extra_forbidden":
        found = f" It has {str(path[0])[:MAX_NAME_CHARACTERS]!r}." if path else ""
        return f'The body must be {{"inputs": text or list, "parameters": {{options}}}}.{found}'
    depth = 2 if path[0] == "parameters" else 1
    place = ".".join(map(str, path[:depth])) + "".join(f"[{step}]" for step in path if isinstance(step, int))
    if problem["type"] == "model_type":
        return f"{place}: Input should be an object."
    return f"{place}: {problem['msg']}."
