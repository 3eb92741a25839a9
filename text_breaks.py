"""Where a phrase may run on from one word to the next, and where lines, sentences and windows end."""

import math
from bisect import bisect_left, bisect_right

import numpy as np

from .text_traits import Trait, following, has, previous

# Nobody wraps prose outside these widths, in characters.
MIN_LINE, MAX_LINE = 16, 140
# A line this long that runs into a lower-case word is prose, even where no sentence ever ends.
LONG_LINE = 50
# Next to the lines around it, a wrapped line is this full at least. Proportional type makes them differ.
FULLNESS = 0.72
LINES_AROUND = 2
LINES_A_SENTENCE = 6


def add_neighbour_traits(traits: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """`traits` are those of all pieces, and `starts` and `ends` their places in characters."""
    traits[_hard_line_breaks(traits, starts, ends)] |= Trait.STARTS_PARAGRAPH
    word, capital = has(traits, Trait.WORD), has(traits, Trait.CAPITALISED)
    paragraph = has(traits, Trait.STARTS_PARAGRAPH)
    opener = capital & has(traits, Trait.FUNCTION_WORD)
    before = previous(traits)

    # "Dr. Who", "John F. Kennedy" and "E. coli" run on past their full stops; "vitamin C. Doctors" does not.
    first_name = capital & ~opener & ~has(traits, Trait.LETTERED_NOUN)
    species = following(following(word & ~capital & ~has(traits, Trait.FUNCTION_WORD | Trait.HAS_DIGIT)))
    initial = has(traits, Trait.SINGLE_CAPITAL) & (previous(first_name) | species)
    inner_stop = has(traits, Trait.FULL_STOP) & previous(initial | has(traits, Trait.ABBREVIATION)) & ~following(opener)
    plural_possessive = (traits & (Trait.APOSTROPHE | Trait.SPACED) == Trait.APOSTROPHE) & has(before, Trait.ENDS_IN_S)
    bridge = (inner_stop | has(traits, Trait.BRIDGE) | plural_possessive) & ~paragraph & previous(word)

    # In "the U.S. The", the word's own full stop ends the sentence too.
    after_stop = previous(has(traits, Trait.ENDS_SENTENCE) & ~inner_stop) | has(before, Trait.DOTTED) & opener
    sentence = paragraph | after_stop
    # Where words have no spaces between them, a space is punctuation.
    set_apart = has(traits & before, Trait.UNSPACED_SCRIPT) & (
        traits & (Trait.SPACED | Trait.STARTS_LINE) == Trait.SPACED
    )
    joins_previous = word & previous(word | bridge) & ~sentence & ~set_apart
    joins_next = word & (following(joins_previous) | following(bridge & following(joins_previous)))

    for trait, holds in (
        (Trait.JOINS_PREVIOUS, joins_previous),
        (Trait.JOINS_NEXT, joins_next),
        (Trait.FOLLOWS_CAPITAL, joins_previous & previous(capital)),
        (Trait.PRECEDES_CAPITAL, joins_next & following(capital)),
        (Trait.STARTS_SENTENCE, sentence),
        (Trait.FOLLOWS_BRACKET, has(before, Trait.OPENS_BRACKET)),
    ):
        traits |= holds * trait
    return traits


def _hard_line_breaks(traits: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The pieces that start a line of a list, a heading or a signature, as opposed to a line of wrapped prose."""
    if not (traits & (Trait.STARTS_LINE | Trait.STARTS_PARAGRAPH) == Trait.STARTS_LINE).any():
        return np.zeros(0, np.int64)
    # Entry i of what follows describes the line that starts at piece firsts[i], and the break above it.
    firsts = has(traits, Trait.STARTS_LINE | Trait.STARTS_PARAGRAPH | Trait.EDGE).nonzero()[0]
    widths = np.append(ends[firsts[1:] - 1] - starts[firsts[:-1]], 0)
    is_single = traits[firsts] & (Trait.STARTS_LINE | Trait.STARTS_PARAGRAPH) == Trait.STARTS_LINE
    blocks, above = (~is_single).cumsum(), previous(widths)

    def around(values: np.ndarray, back: int, ahead: int) -> np.ndarray:
        """The greatest of the values nearby, within the same paragraph."""
        near = np.clip(np.arange(len(values)) + np.arange(-back, ahead + 1)[:, None], 0, len(values) - 1)
        return (values[near] * (blocks[near] == blocks)).max(0)

    margin = around(widths, LINES_AROUND + 1, LINES_AROUND)
    with_next_word = above + 1 + (ends - starts)[firsts]
    is_full = is_single & (with_next_word >= FULLNESS * margin) & (with_next_word >= MIN_LINE) & (above <= MAX_LINE)

    is_label = has(following(traits)[firsts], Trait.COLON)  # a speaker's name, or a field's
    in_lower_case = (traits[firsts] & (Trait.HAS_LETTER | Trait.CAPITALISED) == Trait.HAS_LETTER) & ~is_label
    has_stop = np.logical_or.reduceat(has(traits, Trait.ENDS_SENTENCE), firsts)
    goes_on = in_lower_case & (around(has_stop, 0, LINES_A_SENTENCE) | (above >= LONG_LINE))
    dangles = traits[firsts - 1] & (Trait.FUNCTION_WORD | Trait.CAPITALISED) == Trait.FUNCTION_WORD
    in_prose = around(is_full & (goes_on | dangles), LINES_AROUND, LINES_AROUND)
    # A first line that ends before a capital is a heading, though the paragraph below it is wrapped.
    is_heading = ~previous(is_single) & ~in_lower_case & ~dangles & (with_next_word < margin)
    is_wrapped = is_full & in_prose & ~is_label & ~is_heading
    # Mending a word that was hyphenated at the margin leaves a short line amid the full ones.
    is_wrapped |= is_single & in_lower_case & (in_prose & around(has_stop, 0, LINES_A_SENTENCE)) & previous(is_single)
    return firsts[is_single & ~is_wrapped]


def cut_windows(traits: np.ndarray, tokens_before: np.ndarray, piece_bounds: np.ndarray, max_tokens: int) -> list[int]:
    """The tokens before which a long text starts a new window. Windows are about equal, and end with a sentence."""
    too_long = (np.diff(tokens_before[piece_bounds]) - 2 > max_tokens).nonzero()[0]
    if not len(too_long):
        return []
    before, sentences, cuts = tokens_before.data, has(traits, Trait.STARTS_SENTENCE).nonzero()[0].data, []
    for start, end in zip(
        (piece_bounds[too_long] + 1).tolist(), (piece_bounds[too_long + 1] - 1).tolist(), strict=True
    ):
        while (remaining := before[end] - before[start]) > max_tokens:
            share = remaining // math.ceil(remaining / max_tokens)
            earliest, ideal, latest = (
                max(bisect_right(before, before[start] + reach) - 1, start + 1)
                for reach in (share // 2, share, max_tokens)
            )
            near = sentences[bisect_left(sentences, earliest) : bisect_right(sentences, latest)]
            start = min(((abs(sentence - ideal), sentence) for sentence in near), default=(0, ideal))[1]
            cuts.append(before[start])
    return cuts
