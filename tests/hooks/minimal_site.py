"""A site with one page in English and Spanish, which is checked in the test's own process.

Pages state values as `[text]{expression}`, and the checker compares `text` with the expression.
"""

import json
import re
from dataclasses import replace
from functools import cache

from docs._hooks.accept import accept_changes
from docs._hooks.paths import ROOT
from docs._hooks.pipeline import PagePipeline
from docs._hooks.settings import Settings
from docs._hooks.site import SiteChecker

# The start of every test page. `probs` is [0.575, 0.211, 0.128, 0.086], to three decimals.
PAGE_TEMPLATE = """---
description: Prueba
{front_matter}---

# Título

```python
import numpy as np

import decoding

logits = [2, 1, 0.5, 0.1]
t = 1
probs = decoding.softmax(logits, temperature=t)
```

## Una {{#one}}

"""
# The line at which the text passed to `write_page` starts, if `front_matter` is empty.
BODY_START_LINE_NUMBER = PAGE_TEMPLATE.count("\n") + 1
PAGE_NAME = "article"
ENGLISH_PATH, SPANISH_PATH = PAGE_PATHS = [f"docs/{lang}/{PAGE_NAME}.md" for lang in ("en", "es")]
# The content of docs/_sources.yml. An expression that ends in `@paper` can use the cited numbers
# (key `figures`), and one that ends in `@bench` can use the benchmark results in speed.json.
CITATIONS_YAML = """
paper: {es: a, en: b, url: c, figures: {top_k: 40, top_p: 0.9, rows: [[7, 0.015]]}}
bench: {es: a, en: b, command: make bench, results: speed.json}
"""


def make_block(code, options=""):
    """Return a fenced Python block that shares the namespace of the page's earlier blocks."""
    return f"```python continuation {options}\n{code}\n```\n\n"


def make_figure_block(code, caption="Probabilities.", alt="Bars."):
    """Return a `figure` block, followed by its required caption and alt text."""
    return make_block(code, "figure") + f"Caption: {caption}\n\nAlt: {alt}\n\n"


def translate_numbers(text):
    """Return `text` with Spanish number notation in its inline values and its tables."""

    def translate_match(match):
        return match[0].replace(", ", "; ").replace(".", ",").replace("%", " %")

    # Matches the `[1.5%]` of `[1.5%]{expression}`, or a table row.
    return re.sub(r"(?m)\[[\d.,% ]+\](?=\{)|^ *\|.*\|$", translate_match, text)


@cache
def load_settings():
    return replace(Settings.load(ROOT), example_page=PAGE_NAME, page_order=[])


def create_checker(root):
    """Return a `SiteChecker` that processes pages in this process, without a worker pool."""
    pipeline = PagePipeline()
    return SiteChecker(root, lambda requests: list(map(pipeline.process_page, requests)))


class MinimalSite:
    """Writes a site's source files in `root`, and runs the checker on them."""

    def __init__(self, root):
        self.root = root
        self.settings = load_settings()
        self.write_file("speed.json", json.dumps({"ratio": 3.21, "rows": [[1.5], [2.5]]}))
        self.write_file("docs/_sources.yml", CITATIONS_YAML)
        self.write_file("docs/assets/a.svg", "<svg/>")

    def write_file(self, path, text):
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, encoding="utf-8")

    def read_file(self, path=ENGLISH_PATH):
        return (self.root / path).read_text(encoding="utf-8")

    def write_page(self, english, spanish=None, *, name=PAGE_NAME, front_matter=""):
        """Write a page in both languages. `spanish` defaults to `english` in Spanish notation."""
        header = PAGE_TEMPLATE.format(front_matter=front_matter)
        spanish = translate_numbers(english) if spanish is None else spanish
        self.write_file(f"docs/en/{name}.md", f"{header}{english}\n")
        self.write_file(f"docs/es/{name}.md", f"{header}{spanish}\n")
        return self

    def add_empty_page(self, name):
        for lang in ("en", "es"):
            self.write_file(f"docs/{lang}/{name}.md", "---\ndescription: a\n---\n# A\n")
        return self

    def replace_text(self, old, new, paths=PAGE_PATHS):
        for path in paths:
            assert old in self.read_file(path)
            self.write_file(path, self.read_file(path).replace(old, new))
        return self

    def enable_extensions(self, *names):
        extensions = [*self.settings.markdown_extensions, *names]
        self.settings = replace(self.settings, markdown_extensions=extensions)
        return self

    def check_site(self):
        return create_checker(self.root).check_site(self.settings)

    def apply_fixes(self):
        return accept_changes(create_checker(self.root), self.settings)

    def get_valid_page(self, path=ENGLISH_PATH):
        """Assert that the site has no failures, and return the processed page at `path`."""
        report = self.check_site()
        assert report.failures == []
        return report.pages[path]

    def collect_failures(self):
        return self.check_site().failures

    def assert_failure(self, message):
        """Assert that both languages have a failure with `message`, and return those failures."""
        failures = self.collect_failures()
        matching = [failure for failure in failures if message in failure.message]
        assert sorted({failure.path for failure in matching}) == PAGE_PATHS, failures
        return matching
