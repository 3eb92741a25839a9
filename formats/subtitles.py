"""Subtitles."""

import html
import re
from itertools import groupby

import pysubs2

from .documents import File, plain_text

# In WebVTT, what follows a blank line, up to a timing, is a note or a cue's name. pysubs2 takes it for speech.
NOT_SPOKEN = re.compile(r"(?<=\n\n)(?:(?!.*-->).+\n?)+")


def subtitle_text(file: File) -> str:
    """What is said, as running text: a sentence runs on across cues. Rolling captions show each line twice."""
    source = plain_text(file)
    cues = pysubs2.SSAFile.from_string(NOT_SPOKEN.sub("", source) if source.startswith("WEBVTT") else source)
    lines = (line.strip() for cue in cues if cue.is_text for line in html.unescape(cue.plaintext).splitlines())
    return " ".join(line for line, _ in groupby(filter(None, lines)))
