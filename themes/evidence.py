"""Whether a theme is commoner in some documents than in the others by more than chance would make it."""

import math
from collections.abc import Sequence

# A difference must rest on this many documents, and be this many times the others' share, to be worth testing.
LEAST_DOCUMENTS, LEAST_LIFT = 3, 1.25
# Of the differences that are shown, this share is expected to be chance.
FALSE_DISCOVERIES = 0.05
LEAST_SURPRISE = -math.log10(FALSE_DISCOVERIES)


def surprise(count: int, size: int, other_count: int, other_size: int) -> float:
    """-log10 of p in Fisher's one-sided exact test of `count` in `size` against the others, or 0 if not worth it."""
    if count < LEAST_DOCUMENTS or not other_size or count * other_size < LEAST_LIFT * other_count * size:
        return 0.0
    total = count + other_count
    log_chance = _log_ways(size, count) + _log_ways(other_size, other_count) - _log_ways(size + other_size, total)
    tail = term = 1.0
    for more in range(count, min(size, total)):
        term *= (size - more) * (total - more) / ((more + 1) * (other_size - total + more + 1))
        tail += term
        if term < 1e-12:
            break
    return -(log_chance + math.log(tail)) / math.log(10)


def rise(counts: Sequence[int], sizes: Sequence[int]) -> float:
    """The surprise of the last period, or quarter or half of them, against those before. A past spike has none."""
    spans = {max(1, len(sizes) // part) for part in (2, 4, len(sizes))}
    best = 0.0
    for span in spans:
        earlier, latest = (sum(counts[:-span]), sum(sizes[:-span])), slice(-math.ceil(span / 2), None)
        if sum(counts[latest]) * earlier[1] > LEAST_LIFT * earlier[0] * sum(sizes[latest]):
            best = max(best, surprise(sum(counts[-span:]), sum(sizes[-span:]), *earlier))
    return best - math.log10(len(spans))  # each try is another chance to be fooled


def least_sure(surprises: Sequence[float], tests: int) -> float:
    """The least of these surprises that Benjamini and Hochberg's rule accepts, among this many tests."""
    ranked = enumerate(sorted(surprises, reverse=True), 1)
    return min((own for rank, own in ranked if own >= LEAST_SURPRISE + math.log10(tests / rank)), default=math.inf)


def _log_ways(size: int, chosen: int) -> float:
    return math.lgamma(size + 1) - math.lgamma(chosen + 1) - math.lgamma(size - chosen + 1)
