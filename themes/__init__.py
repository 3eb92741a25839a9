"""What a collection of texts is about."""

from .finding import find_themes
from .ranking import Themes

__all__ = ["Themes", "find_themes"]
