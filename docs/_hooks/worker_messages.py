"""The input and the output of the page pipeline. Both are sent to or from a worker process.

A claim is a value or assertion in a page's prose, verified against a Python expression.
"""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from docs._hooks.citations import Citation
from docs._hooks.failures import Failure
from docs._hooks.settings import Settings
lazy from docs._hooks.artifacts.search import SearchSection
lazy from docs._hooks.checks.snapshots import FigureSnapshot
lazy from docs._hooks.checks.translation_parity import PageStructure
lazy from docs._hooks.conversion.rendered_text import Link
lazy from docs._hooks.rendering.claim_records import ClaimRecord
lazy from docs._hooks.rendering.claims_index import PageClaimsIndex


@dataclass(frozen=True)
class PageRequest:
    """The inputs that determine a page's result, except the modules and data that it loads."""

    path: str
    page_source: str  # Markdown
    settings: Settings
    citations: dict[str, Citation]  # the citable entries of docs/_sources.yml, by key
    example_logits: list[float]  # the logits that every `example` code block must define
    has_run_buttons: bool  # whether code blocks can be run in the browser


@dataclass
class PageResult:
    """The output for one page. The defaults apply to a page that could not be processed."""

    path: str
    failures: list[Failure]

    # The rendered page.
    front_matter: dict[str, Any] = field(default_factory=dict)
    title: str = ""
    html: str = ""
    toc_tokens: list[dict[str, Any]] = field(default_factory=list)

    # Inputs to the checks that compare the page with other files.
    anchors: set[str] | None = None
    links: list[Link] = field(default_factory=list)
    structure: PageStructure | None = None
    figures: list[FigureSnapshot] | None = None

    # Inputs to the files that the build generates.
    claim_records: list[ClaimRecord] = field(default_factory=list)
    claims_index: PageClaimsIndex | None = None
    search_sections: list[SearchSection] = field(default_factory=list)
    formula_characters: frozenset[str] = frozenset()
    python_blocks: list[str] = field(default_factory=list)
    notebook: str | None = None  # the .ipynb file, for a page with `notebook: true`

    @property
    def lang(self) -> str:
        return PurePosixPath(self.path).parent.name

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).stem
