"""Measuring keyphrase extractors."""
