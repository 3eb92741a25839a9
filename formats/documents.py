"""The text of a file that is one document: plain text, Markdown, HTML or PDF."""

import io
import logging
import re
from collections.abc import Callable

import pypdf
import trafilatura
from markdown_it import MarkdownIt

from .text import InputError, decode

CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1a]")
MAX_CONTROL_SHARE = 0.01
FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)

# They log each flaw that they get past. What they can't get past, we report.
for library in ("pypdf", "trafilatura"):
    logging.getLogger(library).setLevel(logging.CRITICAL)


def plain_text(data: bytes) -> str:
    text = decode(data)
    if CONTROL_CHARACTER.subn("", text)[1] > MAX_CONTROL_SHARE * len(text):
        raise InputError("this is not text: it is a binary file, or UTF-16 without its byte-order mark")
    return text


def markdown_text(data: bytes) -> str:
    """The prose, a paragraph for each block, without link targets, images and code blocks."""
    blocks = MarkdownIt().enable("table").parse(FRONT_MATTER.sub("", plain_text(data)))
    spelled = {"softbreak": "\n", "hardbreak": "\n\n"}
    paragraphs = (
        "".join(
            part.content if part.type in ("text", "code_inline") else spelled.get(part.type, "")
            for part in block.children
        )
        for block in blocks
        if block.children
    )
    return "\n\n".join(paragraphs)


def html_text(data: bytes) -> str:
    """The page's title and main content, without its menus, footers and comments."""
    markup = plain_text(data)
    page = markup if re.search("<html", markup, re.IGNORECASE) else f"<html><body>{markup}</body></html>"
    content = trafilatura.extract(page, include_comments=False)
    if not content:
        raise InputError("the page has no main text; one that JavaScript fills in must be saved from a browser")
    title = trafilatura.extract_metadata(page, extensive=False).title
    blocks = content.splitlines()
    return "\n\n".join([title, *blocks] if title and title not in blocks[0] else blocks)


def pdf_text(data: bytes) -> str:
    try:
        text = "\n\n".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages)
    except pypdf.errors.FileNotDecryptedError as error:
        raise InputError("the PDF needs a password") from error
    except Exception as error:  # a damaged PDF makes pypdf raise almost anything
        raise InputError(f"the PDF is damaged ({error})") from error
    if not text.strip():
        raise InputError("the PDF has no text; if it is a scan, run OCR on it first")
    return text


DOCUMENT_READERS: dict[str, Callable[[bytes], str]] = {
    ".txt": plain_text,
    ".text": plain_text,
    ".rst": plain_text,
    ".md": markdown_text,
    ".markdown": markdown_text,
    ".html": html_text,
    ".htm": html_text,
    ".xhtml": html_text,
    ".pdf": pdf_text,
}
