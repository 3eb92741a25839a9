"""Web pages."""

import logging
import re
import warnings
from dataclasses import replace

from .documents import File, declared_encoding, plain_text
from .markup import all_text, parse_html
from .text import InputError

with warnings.catch_warnings(action="ignore"):  # of SOCKS proxies, for downloads that it never makes here
    import trafilatura

logging.getLogger("trafilatura").setLevel(logging.CRITICAL)  # it logs each flaw that it gets past

DECLARED_CHARSET = re.compile(rb"""<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=\s*["']?([\w:.-]+)""", re.I)
COMMENT = re.compile(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
# trafilatura drops what lies deeper than 255 elements, so what lies below this depth becomes paragraphs.
MAX_DEPTH = 128


def page_text(file: File) -> str:
    """The page's title and main content, without its menus, footers and comments."""
    if not declared_encoding(file.data, file.served_charset):
        declared = DECLARED_CHARSET.search(COMMENT.sub(b"", file.data))
        file = replace(file, served_charset=declared[1].decode() if declared else None)
    page = parse_html(plain_text(file))
    for image in page.iter("img"):
        image.attrib.clear()  # an inline image is megabytes
    for deep in page.xpath("/*" * MAX_DEPTH):
        paragraphs = all_text(deep).split("\n\n")
        deep.clear(keep_tail=True)
        for paragraph in paragraphs:
            deep.append(deep.makeelement("p"))
            deep[-1].text = paragraph
    title = trafilatura.extract_metadata(page, extensive=False).title
    content = trafilatura.extract(page, include_comments=False)
    if not content:
        raise InputError("the page has no main text; one that JavaScript fills in must be saved from a browser")
    blocks = content.splitlines()
    return "\n\n".join([title, *blocks] if title and title not in blocks[0] else blocks)
