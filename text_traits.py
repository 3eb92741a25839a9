"""What a piece of text is, as bits, and the array idioms that the text rules are written in."""

import numpy as np

SHAPE_BITS = 12


class Trait:
    """Trained models read the first `SHAPE_BITS` of these, so those keep their order. An enum would be slower."""

    CAPITALISED = 1 << 0
    UPPER_CASE = 1 << 1
    HAS_DIGIT = 1 << 2
    HAS_LETTER = 1 << 3
    HYPHENATED = 1 << 4
    FUNCTION_WORD = 1 << 5
    STARTS_PARAGRAPH = 1 << 6
    # These five depend on the neighbours.
    JOINS_PREVIOUS = 1 << 7
    JOINS_NEXT = 1 << 8
    FOLLOWS_CAPITAL = 1 << 9
    PRECEDES_CAPITAL = 1 << 10
    STARTS_SENTENCE = 1 << 11

    WORD = 1 << 12
    UNFIT = 1 << 13  # an address, a number with commas, or too long
    DOTTED = 1 << 14
    SINGLE_CAPITAL = 1 << 15
    ENDS_IN_S = 1 << 16
    UNSPACED_SCRIPT = 1 << 17
    ONE_CHARACTER = 1 << 18
    AMPERSAND = 1 << 19

    ABBREVIATION = 1 << 20
    LETTERED_NOUN = 1 << 21
    NAME_OPENER = 1 << 22
    CLAUSE_WORD = 1 << 23
    NEGATOR = 1 << 24
    PARTICLE_VERB = 1 << 25
    PARTICLE = 1 << 26

    BRIDGE = 1 << 27  # no word, but a phrase runs on across it, as across a possessive
    FULL_STOP = 1 << 28
    ENDS_SENTENCE = 1 << 29
    APOSTROPHE = 1 << 30
    COLON = 1 << 31
    OPENS_BRACKET = 1 << 32
    FOLLOWS_BRACKET = 1 << 33

    SPACED = 1 << 34
    STARTS_LINE = 1 << 35
    EDGE = 1 << 36  # stands before and after each text of a batch


def has(traits: np.ndarray, trait: int) -> np.ndarray:
    return traits & trait != 0


def previous(values: np.ndarray) -> np.ndarray:
    """For each position, the value before it, or zero."""
    shifted = np.zeros(len(values), values.dtype)
    shifted[1:] = values[:-1]
    return shifted


def following(values: np.ndarray) -> np.ndarray:
    """For each position, the value after it, or zero."""
    shifted = np.zeros(len(values), values.dtype)
    shifted[:-1] = values[1:]
    return shifted


def bounds_of(sizes: np.ndarray | list[int]) -> np.ndarray:
    """Where each of these consecutive stretches starts, and where the last one ends."""
    bounds = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, out=bounds[1:])
    return bounds
