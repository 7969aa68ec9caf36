"""Generates the site-wide files. Each generator returns file contents as bytes, keyed by URL."""
