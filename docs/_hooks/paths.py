"""The project's layout, and the mapping from source paths to published URLs."""

import posixpath
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README_PATH = "README.md"
LANGUAGES = ("es", "en")
URL_PREFIXES = {"es": "", "en": "en/"}
PAGE_PATH_PATTERN = re.compile(r"docs/e[ns]/[^._/][^/]*\.md")  # docs/en/engines.md


def is_page_path(path: str) -> bool:
    """Return whether `path`, relative to the project's root, is a page or the README."""
    return path == README_PATH or bool(PAGE_PATH_PATTERN.fullmatch(path))


def is_private_path(path: str) -> bool:
    """Return whether a component of `path` starts with `_` or `.`, so it is never published."""
    return any(part.startswith(("_", ".")) for part in path.split("/"))


def get_translation_path(path: str) -> str:
    """Return the path of the same page in the other language."""
    _, lang, filename = path.split("/")
    return f"docs/{'en' if lang == 'es' else 'es'}/{filename}"


def get_url(path: str) -> str:
    """Return the site-relative URL of a file in docs/: "en/name/" for "docs/en/name.md"."""
    url = path.removeprefix("docs/").removeprefix("es/")
    if not is_page_path(path):
        return url
    directory, filename = posixpath.split(url.removesuffix(".md"))
    return posixpath.join(directory, "" if filename == "index" else f"{filename}/")


def get_relative_url(url: str, page_url: str) -> str:
    """Return the site-relative `url` relative to the page at `page_url`."""
    relative_url = posixpath.relpath(f"/{url}", f"/{page_url}")
    return f"{relative_url}/" if url.endswith("/") or not url else relative_url


def read_text_or_empty(file: Path) -> str:
    return file.read_text(encoding="utf-8-sig") if file.exists() else ""
