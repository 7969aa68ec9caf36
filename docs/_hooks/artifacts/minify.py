"""Strips the comments and the whitespace from the published scripts and style sheets."""

import re
from pathlib import Path

from rjsmin import jsmin

CSS_COMMENT_OR_INDENTATION_PATTERN = re.compile(r"/\*(?s:.*?)\*/\s*|^[\t\n]+", re.MULTILINE)


def minify_css(source: str) -> str:
    """Strip comments and indentation.

    The rcssmin package is not used, because it turns a nested `td :not(p)` into `td:not(p)`.
    """
    return CSS_COMMENT_OR_INDENTATION_PATTERN.sub("", source)


def minify_assets(site_directory: Path) -> None:
    """Rewrite the files in place, except the theme's *.min.* files.

    `jsmin` supports template literals that are nested at most two levels deep.
    """
    for extension, minify_source in {".js": jsmin, ".css": minify_css}.items():
        for file in (site_directory / "assets").rglob(f"*{extension}"):
            if ".min" not in file.suffixes:
                source = file.read_text(encoding="utf-8")
                file.write_text(minify_source(source), encoding="utf-8", newline="\n")
