"""No two places of a list go to one stretch of text."""

Span = tuple[int, int]  # in words


class Overlap:
    """The phrases of one list, each as the spans of its mentions.

    A mention is covered if it lies in, or cuts through, a mention of another phrase. Each phrase keeps one that isn't.
    """

    def __init__(self, excluded: list[Span]) -> None:
        """The `excluded` spans cover others, though they are no phrase of the list."""
        self.at_word: dict[int, list[tuple[int, int, int]]] = {}  # the mentions there, with their phrase's number
        self.free: list[set[Span]] = []  # for each phrase, its mentions that are not covered
        self._place(excluded, -1)

    def add(self, spans: list[Span], only_check: bool = False) -> bool:
        """Add a phrase, unless that would leave it, or one of the others, without a free mention."""
        at_word, free = self.at_word, set(spans)
        covered: dict[int, set[Span]] = {}  # what it would cover of each other phrase
        for start, end in spans:
            for word in range(start, end):
                for first, last, number in at_word.get(word, ()):
                    if first < start or last > end:
                        free.discard((start, end))
                    if (start < first or end > last) and number >= 0:
                        covered.setdefault(number, set()).add((first, last))
        if not free or (covered and any(self.free[number] <= lost for number, lost in covered.items())):
            return False
        if not only_check:
            for number, lost in covered.items():
                self.free[number] -= lost
            self._place(spans, len(self.free))
            self.free.append(free)
        return True

    def _place(self, spans: list[Span], number: int) -> None:
        for start, end in spans:
            for word in range(start, end):
                self.at_word.setdefault(word, []).append((start, end, number))


def extends(longer: list[Span], shorter: list[Span]) -> bool:
    """Whether each mention of one phrase lies in its own mention of the other."""
    return len(longer) == len(shorter) and all(
        first <= start and end <= last for (first, last), (start, end) in zip(longer, shorter, strict=True)
    )
