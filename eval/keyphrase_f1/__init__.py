"""The `evaluate` module for keyphrase F1."""
