"""Parse HTML, all of it."""

import re

import lxml.etree
import lxml.html

from .text import InputError

# The parser drops what follows the first two. Old pages never close the third, so it nests without end.
SKIPPED_TAGS = re.compile(r"</(?:body|html)\s*>|</?font\b[^<>]*>", re.IGNORECASE)
NOT_IN_MARKUP = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]")
BLOCK_TAGS = "blockquote br dd div dt h1 h2 h3 h4 h5 h6 li p pre td th".split()


def parse_html(markup: str) -> lxml.html.HtmlElement:
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
    cleaned = NOT_IN_MARKUP.sub(" ", SKIPPED_TAGS.sub("", markup))
    page = lxml.etree.fromstring(cleaned.encode() or b" ", parser)
    if page is None:  # there is no element and no text
        return lxml.html.Element("html")
    if errors := parser.error_log.filter_from_fatals():
        raise InputError(f"the page can't be read past line {errors[0].line}: {errors[0].message.split(',')[0]}")
    return page


def all_text(element: lxml.html.HtmlElement) -> str:
    """A paragraph for each block. This changes the element."""
    lxml.etree.strip_elements(element, "head", "script", "style", with_tail=False)
    for block in element.iter(*BLOCK_TAGS):
        block.text, block.tail = f"\n\n{block.text or ''}", f"\n\n{block.tail or ''}"
    return "\n\n".join(filter(None, map(str.strip, element.text_content().split("\n\n"))))
