"""Generates the API reference, in either language, from the library's docstrings."""
