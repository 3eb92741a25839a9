"""Texts that each stand for a kind of fault, with what must hold of their lists."""

from pathlib import Path

import pytest
from tiny import phrases, read_lines

from hybridmatch import Extractor

CASES = read_lines(Path(__file__).with_name("cases").joinpath("phrases.jsonl").read_text(encoding="utf-8"))
STILL_WRONG = {
    "term_with_brackets_lost": "it prefers '401(k) contributions'",
    "verb_after": "it takes 'rose' for a noun",
}


@pytest.fixture(scope="module")
def default():
    return Extractor()


def faults(found, expected):
    found, wanted = [phrase.lower() for phrase in found], {name: str(value).lower() for name, value in expected.items()}
    listed = {name: [phrase.lower() for phrase in value] for name, value in expected.items() if name != "first"}
    yield from (f"lacks {phrase}" for phrase in listed.get("include", []) if phrase not in found)
    yield from (f"has {phrase}" for phrase in listed.get("exclude", []) if phrase in found)
    yield from (f"holds {part}" for part in listed.get("no_phrase_contains", []) if part in "|".join(found))
    if len(set(found) & set(listed.get("at_most_one_of", []))) > 1:
        yield "has both"
    if not found or found[0] != wanted.get("first", found[0]):
        yield "starts wrong"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["kind"])
def test_case(default, case, request):
    if case["kind"] in STILL_WRONG:
        request.applymarker(pytest.mark.xfail(reason=STILL_WRONG[case["kind"]], strict=True))
    found = phrases(default(case["text"], **case["options"]))
    assert list(faults(found, case["expected"])) == [], found


@pytest.mark.parametrize("text", ["Thanks, see you at 5", "ok great, talk soon!", "Danke, bis morgen!"])
def test_small_talk_gets_no_list(default, text):
    assert default(text) == []
    assert default(text, top_k=5)
