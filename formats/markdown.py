"""Markdown."""

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

import yaml
from markdown_it import MarkdownIt
from markdown_it.token import Token

from .documents import File, plain_text
from .text import InputError

MAX_NESTING = 200  # the parser silently drops what lies deeper; a level of a list counts twice
FRONT_MATTER = re.compile(r"\s*(---|\+\+\+)[ \t]*\n(.*?)^(?:\1|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
NOT_PROSE = re.compile(r"<(script|style|pre)\b[^<>]*>.*?</\1\s*>|<!--.*?-->", re.DOTALL | re.IGNORECASE)
BREAKING_TAG = re.compile(r"</?(?:br|dd|div|dt|h\d|li|p|summary|td|th)\b", re.IGNORECASE)

BLOCKS = MarkdownIt(options_update={"maxNesting": MAX_NESTING}).enable(["table", "strikethrough"])
# For what an HTML block holds. Parsed as HTML, a mere mention of <script> would swallow the rest.
PROSE = MarkdownIt(options_update={"maxNesting": MAX_NESTING}).disable(["html_block", "code"])


def markdown_text(file: File) -> str:
    """The prose, a paragraph for each block, without front matter, link targets, images and code blocks."""
    source = _without_front_matter(plain_text(file)) + "\n"
    return re.sub(r"\n\s*\n", "\n\n", "".join(_pieces(BLOCKS.parse(source)))).strip()


def _without_front_matter(source: str) -> str:
    """Two rules with prose between them look the same, but prose doesn't parse as settings."""
    if found := FRONT_MATTER.match(source):
        with suppress(yaml.YAMLError, tomllib.TOMLDecodeError):
            if tomllib.loads(found[2]) if found[1] == "+++" else isinstance(yaml.compose(found[2]), yaml.MappingNode):
                return source[found.end() :]
    return source


def _pieces(tokens: list[Token]) -> Iterator[str]:
    for token in tokens:
        if token.block and token.level >= MAX_NESTING - 1:
            raise InputError(f"its lists or quotations nest too deeply, past {MAX_NESTING // 2} levels")
        if token.type == "inline":
            yield from _pieces(token.children or [])
            yield "\n\n"
        elif token.type in ("text", "code_inline"):
            yield token.content
        elif token.type == "softbreak":
            yield "\n"
        elif token.type == "hardbreak" or (token.type == "html_inline" and BREAKING_TAG.match(token.content)):
            yield "\n\n"
        elif token.type == "html_block" or _is_unclosed_fence(token):
            yield from _pieces(PROSE.parse(NOT_PROSE.sub(" ", token.content)))


def _is_unclosed_fence(token: Token) -> bool:
    first, end = token.map or (0, 0)
    return token.type == "fence" and token.content.count("\n") == end - first - 1
