"""From the uses of phrases to themes: the commonest, those that set a group apart, and those that are rising."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .evidence import LEAST_DOCUMENTS, LEAST_SURPRISE, least_sure, rise, surprise
from .groups import NO_GROUP, Groups
from .shared import SELDOM, THREAD_COPIES
from .tally import Tally, Use

EXAMPLES = 3
DECIMALS = 4
# People vary their words, so a sentence that makes up more of a phrase's uses than this was copied.
ONE_WORDING = 0.8

Theme = dict[str, Any]


class Themes(list[Theme]):
    """A list of themes, best first, with what else was learned of the collection."""

    documents: int  # without the copies
    copies: int
    with_shared_text: int
    shared: list[tuple[str, int]]  # the commonest passages that were left out, and how often
    overall: list[Theme]  # the themes of the whole collection, grouped or not
    rising: list[Theme]
    groups: dict[str, int]  # each one's documents
    period: str | None
    undated: int


class Phrase(NamedTuple):
    spelling: str
    key: str
    counts: Counter[int]  # by group


class Finding(NamedTuple):
    score: float
    phrase: Phrase
    group: int | None
    examples: list[Use]


class Ranking:
    def __init__(self, tally: Tally, groups: Groups | None, min_documents: int, max_themes: int | None) -> None:
        self.tally, self.groups, self.min_documents, self.max_themes = tally, groups, min_documents, max_themes
        self.names, self.period = (groups.names, groups.period) if groups else ([], None)
        self.sizes = {group: tally.sizes[group] for group in range(len(self.names)) if tally.sizes[group]}
        self.grouped = sum(self.sizes.values())

    def themes(self) -> Themes:
        overall, apart, rising = self._findings()
        rising_keys = {finding.phrase.key for finding in rising}
        # A steady rise may set no single period apart. It is listed under its latest one.
        listed = {finding.phrase.key for finding in apart}
        apart += [finding for finding in rising if finding.phrase.key not in listed]

        def described(findings: Iterable[Finding]) -> list[Theme]:
            return [self._describe(finding, finding.phrase.key in rising_keys) for finding in findings]

        themes = Themes(described(self._best_of_each_group(apart) if self.groups else overall))
        themes.overall = described(overall) if self.groups else list(themes)
        themes.rising = described(finding._replace(group=None) for finding in _best(rising)[: self.max_themes])
        themes.documents, themes.period = self.tally.sizes.total(), self.period
        themes.groups = {self.names[group]: size for group, size in self.sizes.items()}
        themes.undated = self.groups.undated if self.groups else 0
        return themes

    def _findings(self) -> tuple[list[Finding], list[Finding], list[Finding]]:
        overall, apart, rising = list[Finding](), list[Finding](), list[Finding]()
        tested = 0
        for all_uses in self.tally.phrases():
            if len(all_uses) < self.min_documents or len(uses := _without_copies(all_uses)) < self.min_documents:
                continue
            phrase = _phrase(uses)
            overall.append(Finding(sum(use.score for use in uses), phrase, None, _examples(uses)))
            if self.max_themes and len(overall) > 2 * self.max_themes:
                overall = _best(overall)[: self.max_themes]
            if self.sizes and len(uses) >= LEAST_DOCUMENTS:
                tested += 1
                apart += self._apart(phrase, uses)
                rising += self._rising(phrase, uses) if self.period else []
        groups = sum(size >= LEAST_DOCUMENTS for size in self.sizes.values())
        return _best(overall)[: self.max_themes], _sure(apart, tested * groups), _sure(rising, tested)

    def _apart(self, phrase: Phrase, uses: list[Use]) -> Iterable[Finding]:
        by_group: dict[int, list[Use]] = {}
        for use in uses:
            by_group.setdefault(use.group, []).append(use)
        total = len(uses) - len(by_group.pop(NO_GROUP, ()))
        for group, own in by_group.items():
            score = surprise(len(own), self.sizes[group], total - len(own), self.grouped - self.sizes[group])
            if score >= LEAST_SURPRISE and len(own) >= self.min_documents:
                yield Finding(score, phrase, group, _examples(own))

    def _rising(self, phrase: Phrase, uses: list[Use]) -> list[Finding]:
        score = rise([phrase.counts[group] for group in self.sizes], list(self.sizes.values()))
        if score < LEAST_SURPRISE:
            return []
        latest = max(phrase.counts)
        return [Finding(score, phrase, latest, _examples(use for use in uses if use.group == latest))]

    def _best_of_each_group(self, findings: list[Finding]) -> Iterable[Finding]:
        shown: Counter[int | None] = Counter()
        for finding in _best(findings):
            shown[finding.group] += 1
            if shown[finding.group] <= (self.max_themes or math.inf):
                yield finding

    def _describe(self, finding: Finding, is_rising: bool) -> Theme:
        score, (spelling, key, counts), group, uses = finding
        count, size = (own.total() if group is None else own[group] for own in (counts, self.tally.sizes))
        theme: Theme = {} if group is None else {"group": self.names[group]}
        theme |= {"keyphrase": spelling, "key": key, "documents": count, "share": _share(count, size)}
        if group is not None:
            theme["share_elsewhere"] = _share(counts.total() - counts[NO_GROUP] - count, self.grouped - size)
        theme["score"] = round(score, DECIMALS)
        if self.period:
            theme |= {"rising": is_rising, "trend": {self.names[period]: counts[period] for period in self.sizes}}
        examples = list(filter(None, map(self.tally.example, uses)))
        return theme | {
            "examples": [example.passage for example in examples],
            "example_ids": [example.id for example in examples],
            "example_spans": [example.span for example in examples],
        }


def _without_copies(uses: list[Use]) -> list[Use]:
    """A phrase that is nearly always in the same sentence, in the same place, was copied there."""
    wording, count = Counter(use.wording for use in uses).most_common(1)[0]
    if count <= ONE_WORDING * len(uses):
        return uses
    copies = [use for use in uses if use.wording == wording]
    if not copies[0].is_long or SELDOM < sum(use.opens for use in copies) / count < 1 - SELDOM:
        return uses
    return [use for use in uses if use.wording != wording or (use is copies[0] and count < THREAD_COPIES)]


def _phrase(uses: list[Use]) -> Phrase:
    """Among spellings that are equally common, not the one in a heading's capitals."""
    counts = Counter((use.spelling, use.key) for use in uses)
    spelling, key = min(counts, key=lambda pair: (-counts[pair], sum(map(str.isupper, pair[0]))))
    return Phrase(spelling, key, Counter(use.group for use in uses))


def _examples(uses: Iterable[Use]) -> list[Use]:
    """The surest uses that are worded differently."""
    return heapq.nlargest(EXAMPLES, {use.wording: use for use in uses}.values(), key=lambda use: use.score)


def _best(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: (-finding.score, finding.phrase.key))


def _sure(findings: Sequence[Finding], tests: int) -> list[Finding]:
    least = least_sure([finding.score for finding in findings], tests)
    return [finding for finding in findings if finding.score >= least]


def _share(count: int, size: int) -> float:
    return float(f"{count / size:.4g}")
