"""A text with its keyphrases highlighted, for a notebook."""

from html import escape
from typing import Any

from IPython.display import HTML

from ..extractor import Extractor
from ..text_records import Record
from ..themes.marks import marked_runs

# Notebooks may strip a style sheet, so each element has its own style. The classes keep MathJax from "$5 or $10".
FRAME = '<div class="tex2jax_ignore mathjax_ignore" style="line-height: 1.7; text-align: start">{}</div>'
PARAGRAPH = '<p dir="auto" style="white-space: pre-wrap; unicode-bidi: plaintext; overflow-wrap: anywhere">{}</p>'
MARK = '<mark title="{}" style="background: hsl({} 85% 82%); color: #111; border-radius: 3px; padding: 0 2px">{}</mark>'
FIRST_HUE, HUE_STEP = 48, 137


def highlight(text: str, records: list[Record] | None = None, *, model: Any = None, **options: Any) -> HTML:
    """The text with every mention marked, and under it the phrases and their scores.

    Example:
        >>> highlight(text, top_k=3)

    Args:
        records: The text's records, if they are at hand. Without them, `Extractor(model, **options)` makes them.
    """
    if not isinstance(text, str):
        raise TypeError(f"highlight shows one string, not {type(text).__name__}.")
    if records is None:
        records = Extractor(model, **options)(text)
    elif model is not None or options:
        raise TypeError("Give either records, or a model and options to make them with.")

    names = [f"{record.get('label', record['keyphrase'])} {record['score']:.2f}" for record in records]

    def marked(piece: str, rank: int | None) -> str:
        if rank is None:
            return escape(piece)
        return MARK.format(escape(names[rank]), (FIRST_HUE + HUE_STEP * rank) % 360, escape(piece))

    body = "".join(marked(piece, rank) for piece, rank in marked_runs(text, records))
    legend = " ".join(f"<bdi>{marked(name, rank)}</bdi>" for rank, name in enumerate(names))
    return HTML(FRAME.format(PARAGRAPH.format(body) + PARAGRAPH.format(legend)))
