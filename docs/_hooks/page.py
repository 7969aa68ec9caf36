"""A parsed Markdown page and its regions, each with its offsets in the page's source."""

from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from docs._hooks.failures import Edit, Failure, Span
from docs._hooks.markers import make_placeholder
from docs._hooks.paths import README_PATH, URL_PREFIXES, get_url


@dataclass(frozen=True, eq=False)
class Region:
    """The text at `page.source[start:end]`."""

    page: Page = field(repr=False)
    start: int
    end: int
    content_span: Span  # the part between its fences or square brackets

    @property
    def line(self) -> int:
        return self.page.get_line(self.start)

    @property
    def placeholder(self) -> str:
        return make_placeholder(self.start)

    def make_failure(self, message: str, replacement: str = "") -> Failure:
        """Return a failure here. If `replacement` is given, its fix writes it to `content_span`."""
        fix = Edit(*self.content_span, replacement) if replacement else None
        return self.page.make_failure(self.line, message, fix)


@dataclass(frozen=True, eq=False)
class Block(Region):
    """A fenced code block. The region starts at the opening fence, after any indentation."""

    indent: str
    language: str
    options: frozenset[str]
    code: str
    # The spans of the `Caption:` and `Alt:` paragraphs that follow a `figure` block.
    caption_span: Span | None
    alt_span: Span | None

    @property
    def is_executed(self) -> bool:
        return self.language == "python" and not self.indent


@dataclass(frozen=True, eq=False)
class InlineExpression(Region):
    """A Python expression in the prose, as in `[expected]{expression @citation_key}`."""

    expected: str  # the text that must match the expression's value
    expression: str
    citation_key: str | None  # the entry of docs/_sources.yml that it cites


@dataclass(eq=False)
class Page:
    """The result of `parse_page`. Later stages do not modify it."""

    path: str  # relative to the project's root, as in "docs/en/engines.md"
    source: str
    body_start: int = 0  # the offset at which the front matter ends
    front_matter: dict[str, Any] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    inline_values: list[InlineExpression] = field(default_factory=list)  # [82.8%]{probs[0]}
    tables: list[InlineExpression] = field(default_factory=list)  # Table: {rows}
    # data-input="logits", which passes a value to a widget (an interactive chart)
    widget_inputs: list[InlineExpression] = field(default_factory=list)
    link_parameters: list[InlineExpression] = field(default_factory=list)  # page.md?k={top_k}
    syntax_failures: list[Failure] = field(default_factory=list)

    @property
    def lang(self) -> str:
        return "en" if self.path == README_PATH else PurePosixPath(self.path).parent.name

    @property
    def name(self) -> str:
        """The file's stem, which is the same in both languages."""
        return PurePosixPath(self.path).stem

    @property
    def url(self) -> str:
        """The URL relative to the site's root, as in "en/engines/"."""
        return get_url(self.path)

    @property
    def unprefixed_url(self) -> str:
        """The URL without its language prefix, as in "engines/"."""
        return self.url.removeprefix(URL_PREFIXES[self.lang])

    @property
    def names_with_digits(self) -> list[str]:
        """The front matter's `names:`: proper names with unverified digits, as in "Llama 3.1"."""
        names = self.front_matter.get("names") or []
        return [str(name) for name in names] if isinstance(names, list) else [str(names)]

    @property
    def requires_derivations(self) -> bool:
        """Whether each computed number must be reproducible with arithmetic steps."""
        return bool(self.front_matter.get("workings"))

    @property
    def is_notebook(self) -> bool:
        return bool(self.front_matter.get("notebook"))

    @property
    def python_blocks(self) -> list[Block]:
        return [block for block in self.blocks if block.is_executed]

    @property
    def figure_blocks(self) -> list[Block]:
        return [block for block in self.python_blocks if "figure" in block.options]

    def get_line(self, offset: int) -> int:
        return self.source.count("\n", 0, offset) + 1

    def make_failure(self, line: int, message: str, fix: Edit | None = None) -> Failure:
        return Failure(self.path, line, message, fix)
