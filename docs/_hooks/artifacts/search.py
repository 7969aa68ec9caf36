"""Builds the Pagefind search index, with one entry for each section of each page.

assets/site/ranking.js ranks the results in the browser. In docs/_search.yml, `subjects` lists extra
keywords for each section, and `manuals` lists pages that rank lower.
"""

import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

import yaml
lazy from bs4 import BeautifulSoup, Tag
lazy from bs4.element import NavigableString

from docs._hooks.failures import Failure

SEARCH_CONFIG_PATH = "docs/_search.yml"
# Figures, code and controls are not indexed, so that the prose that explains them ranks first.
SVG_OR_PRE_PATTERN = re.compile(r"<(svg|pre)\b.*?</\1>", re.DOTALL)
# `.lab > p` is the fallback text of an interactive chart.
NON_PROSE_SELECTOR = "annotation, script, summary, .md-button, .lab > p, noscript, .footnote-ref"
MAX_TERM_WORDS = 4  # Longer emphasised text is a sentence, not a defined term.

type SearchConfig = dict[str, Any]


@dataclass
class SearchSection:
    lang: str
    page_name: str
    anchor: str  # empty for the text under the page's title
    title: str
    page_title: str
    url: str
    text: str = ""
    defined_terms: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        """The section's key in `subjects`: "page" or "page#anchor"."""
        return f"{self.page_name}#{self.anchor}" if self.anchor else self.page_name


def extract_sections(html: str, page_url: str) -> list[SearchSection]:
    """Split the prose of the page at `page_url`, such as "en/engines/", at each heading."""
    soup = BeautifulSoup(SVG_OR_PRE_PATTERN.sub("", html).replace("<br", " <br"), "html.parser")
    for element in soup.select(NON_PROSE_SELECTOR):
        element.extract()
    lang = "en" if page_url.startswith("en/") else "es"
    page_name = page_url.removeprefix("en/").strip("/") or "index"

    sections: list[SearchSection] = []
    for node in soup.descendants:
        if isinstance(node, Tag) and node.name in ("h1", "h2", "h3") and node.has_attr("id"):
            anchor = "" if node.name == "h1" else str(node["id"])
            url = f"{page_url}#{anchor}" if anchor else page_url
            page_title = sections[0].title if sections else node.get_text()
            sections.append(
                SearchSection(lang, page_name, anchor, node.get_text(), page_title, url)
            )
        elif sections and isinstance(node, Tag) and node.name in ("strong", "em"):
            term = node.get_text()
            # A single letter is a variable, and a full stop or a comma ends a run-in heading.
            if len(term) > 1 and len(term.split()) <= MAX_TERM_WORDS and term[-1] not in ".,":
                sections[-1].defined_terms.append(term)
        elif sections and type(node) is NavigableString:  # excludes the subclass Comment
            sections[-1].text += node
    for section in sections:
        section.text = section.text.removeprefix(section.title)
    return sections


def load_search_config(root: Path) -> SearchConfig:
    return dict(yaml.load((root / SEARCH_CONFIG_PATH).read_bytes(), yaml.CSafeLoader))


def check_search_config(sections: list[SearchSection], root: Path) -> Iterator[Failure]:
    """Yield a failure for each key of `subjects` that is not the key of one of `sections`."""
    text = (root / SEARCH_CONFIG_PATH).read_text(encoding="utf-8")
    for key in load_search_config(root)["subjects"].keys() - {section.key for section in sections}:
        line = text.partition(f" {key}:")[0].count("\n") + 1
        yield Failure(SEARCH_CONFIG_PATH, line, f"the site has no section {key}")


def build_index(sections: list[SearchSection], search_config: SearchConfig) -> dict[str, bytes]:
    sections_by_key = {(section.lang, section.key): section for section in sections}
    entries = []
    for section in sorted(
        sections, key=lambda section: (section.lang != "es", section.url.partition("#")[0])
    ):
        keywords = ", ".join(search_config["subjects"].get(section.key, {}).values())
        if section.text.strip() or keywords:
            other_lang = "en" if section.lang == "es" else "es"
            translation = sections_by_key.get((other_lang, section.key), section)
            is_low_priority = section.page_name in search_config["manuals"]
            entries.append(_render_entry(section, translation, keywords, is_low_priority))
    return _run_pagefind(entries) if entries else {}


def _render_entry(
    section: SearchSection, translation: SearchSection, keywords: str, is_low_priority: bool
) -> str:
    """Return the HTML document that Pagefind indexes for a section."""
    metadata = {
        "link": f"./{section.url}",
        "pageTitle": section.page_title,
        "title": section.title,
        "translatedTitle": translation.title,
        "keywords": keywords,
        "definedTerms": ", ".join(section.defined_terms + translation.defined_terms),
        "kind": "documentation" if is_low_priority else "explanation",
    }
    meta_tags = "".join(
        f'<meta data-pagefind-meta="{key}[content]" content="{escape(value)}">'
        for key, value in metadata.items()
    )
    body = escape(section.text)
    return f'<html lang="{section.lang}"><head>{meta_tags}</head><body>{body}</body></html>'


def _run_pagefind(entries: list[str]) -> dict[str, bytes]:
    with (
        tempfile.TemporaryDirectory() as source_directory,
        tempfile.TemporaryDirectory() as output_directory,
    ):
        for index, entry in enumerate(entries):
            Path(source_directory, f"{index}.html").write_text(entry, encoding="utf-8")
        # Ranking loads every section, so each language's sections are stored in one fragment file.
        options = [
            f"--site={source_directory}",
            f"--output-path={output_directory}",
            "--max-fragments=1",
            "--silent",
        ]
        subprocess.run([sys.executable, "-m", "pagefind", *options], check=True)
        files = {
            f"pagefind/{file.relative_to(output_directory).as_posix()}": file.read_bytes()
            for file in Path(output_directory).rglob("*")
            if file.is_file() and not (file.match("*-ui.*") or file.match("*-highlight.js"))
        }
        chunk_names = sorted(file.name for file in Path(output_directory).glob("index/*"))
    return files | {"pagefind/chunks.json": json.dumps(chunk_names).encode()}
