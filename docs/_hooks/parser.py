"""Parses a page's source into its front matter, code blocks and inline expressions."""

import re
from collections.abc import Iterator

import yaml

from docs._hooks.failures import Failure, mask_spans
from docs._hooks.markers import MAX_PAGE_LENGTH, RESERVED_CHARACTER_PATTERN
from docs._hooks.page import Block, InlineExpression, Page
from docs._hooks.paths import README_PATH

# For "names" and "workings", see `Page.names_with_digits` and `Page.requires_derivations`.
FRONT_MATTER_KEYS = {"description", "title", "hide", "wide", "notebook", "names", "workings"}
# The supported fence languages, and the options that may follow each.
FENCE_OPTIONS_BY_LANGUAGE: dict[str, set[str]] = {
    "python": {"continuation", "hidden", "figure", "generated", "example"},
    "text": {"output"},
    **{name: set() for name in ("sh", "bash", "powershell", "csv", "json", "toml", "yaml")},
    "markdown": set(),
}

FRONT_MATTER_PATTERN = re.compile(r"---\n(.*?\n)---\n", re.DOTALL)
# A fenced block at any indentation, or an HTML comment, so that fences in comments are skipped.
FENCE_OR_COMMENT_PATTERN = re.compile(
    r"^(?P<indent>[ \t>]*)(?P<fence>(?P<character>[`~])(?P=character){2,})(?P<info>[^`\n]*)\n"
    r"(?P<code>.*?)(?:^(?P=indent)(?P<closing>(?P=fence)(?P=character)*) *$|\Z)"
    r"|^<!--.*?-->",
    re.MULTILINE | re.DOTALL,
)
# The two paragraphs after a figure, "Caption: …" and "Alt: …"
CAPTION_AND_ALT_PATTERN = re.compile(
    r"\s*Caption: (?P<caption>.+?)\n\s*Alt: (?P<alt>.+?)(?=\n\s*\n|\s*\Z)", re.DOTALL
)

# {probs[0]} or {top_k @ollama}
BRACED_EXPRESSION_PATTERN = (
    r"\{(?P<expression>[^{}]*?)(?:(?:(?<=\{)|\s)@(?P<citation_key>[\w-]+))?\}"
)
# [82.8%]{probs[0]}, but not TeX's \sqrt[3]{x}
INLINE_VALUE_PATTERN = re.compile(
    rf"(?<!\\sqrt)\[(?P<expected>[^\[\]]*)\]{BRACED_EXPRESSION_PATTERN}"
)
# 3.2<!--{ratio @benchmark}-->. GitHub renders the README directly, so its expressions are comments.
README_INLINE_VALUE_PATTERN = re.compile(
    rf"(?P<expected>[\w.,%]+)<!--{BRACED_EXPRESSION_PATTERN}-->"
)
# Lines that start with |, a blank line, and Table: {rows}
TABLE_PATTERN = re.compile(
    rf"(?m)(?P<expected>(?:^ *\|.*\n)+)\s*\n *Table: {BRACED_EXPRESSION_PATTERN} *$"
)
# <div data-input="logits">, which passes a value to a widget (an interactive chart)
WIDGET_INPUT_PATTERN = re.compile(
    r'(?<!`)<\w[^<>]* data-input="(?P<expected>(?P<expression>[^"]*))"'
)
# The k={top_k} of page.md?k={top_k}&seed=1
LINK_PARAMETER_PATTERN = re.compile(r"(?:\?|&|&amp;)\w+=(?P<expected>\{(?P<expression>[^{}]*)\})")


def parse_page(path: str, source: str) -> Page:
    """Return the parsed page. Syntax errors are collected in `Page.syntax_failures`."""
    if len(source) > MAX_PAGE_LENGTH:
        message = f"the page exceeds {MAX_PAGE_LENGTH:,} characters; split it"
        return Page(path, "", syntax_failures=[Failure(path, 1, message)])

    page = Page(path, RESERVED_CHARACTER_PATTERN.sub("\N{REPLACEMENT CHARACTER}", source))
    for match in RESERVED_CHARACTER_PATTERN.finditer(source):
        message = f"U+{ord(match[0]):04X} is a private-use character that the build reserves"
        page.syntax_failures.append(page.make_failure(page.get_line(match.start()), message))
    if path != README_PATH:
        page.syntax_failures += _parse_front_matter(page)
    page.syntax_failures += _parse_blocks(page)

    prose = mask_non_prose(page)
    inline_value_pattern = (
        README_INLINE_VALUE_PATTERN if path == README_PATH else INLINE_VALUE_PATTERN
    )
    page.inline_values = _find_expressions(page, prose, inline_value_pattern)
    page.tables = _find_expressions(page, prose, TABLE_PATTERN)
    page.widget_inputs = _find_expressions(page, prose, WIDGET_INPUT_PATTERN)
    page.link_parameters = _find_expressions(page, prose, LINK_PARAMETER_PATTERN)
    return page


def mask_non_prose(page: Page) -> str:
    """Return the source with the front matter and the code blocks masked."""
    block_spans = [(block.start, block.end) for block in page.blocks]
    return mask_spans(page.source, [(0, max(0, page.body_start - 1)), *block_spans])


def _find_expressions(page: Page, prose: str, pattern: re.Pattern[str]) -> list[InlineExpression]:
    return [
        InlineExpression(
            page,
            *match.span(),
            content_span=match.span("expected"),
            expected=_join_lines(match["expected"]),
            expression=_join_lines(match["expression"]).strip(),
            citation_key=match.groupdict().get("citation_key"),
        )
        for match in pattern.finditer(prose)
    ]


def _join_lines(text: str) -> str:
    return re.sub(r"\s*\n\s*", " ", text)


def _parse_front_matter(page: Page) -> Iterator[Failure]:
    if match := FRONT_MATTER_PATTERN.match(page.source):
        page.body_start = match.end()
        try:
            page.front_matter = dict(yaml.safe_load(match[1]))
        except (yaml.YAMLError, TypeError, ValueError) as error:
            hint = "put quotes around a value that contains a colon"
            yield page.make_failure(1, f"the front matter is not a YAML mapping ({hint}): {error}")
            return
    if not page.front_matter.get("description"):
        yield page.make_failure(1, "the page needs a `description:` in its front matter")
    for key in page.front_matter.keys() - FRONT_MATTER_KEYS:
        message = f"front matter key {key!r} is not one of {sorted(FRONT_MATTER_KEYS)}"
        yield page.make_failure(1, message)


def _parse_blocks(page: Page) -> Iterator[Failure]:
    for match in FENCE_OR_COMMENT_PATTERN.finditer(page.source, page.body_start):
        if not match["fence"]:
            continue
        language, *options = match["info"].split() or [""]
        caption_match = None
        if "figure" in options:
            caption_match = CAPTION_AND_ALT_PATTERN.match(page.source, match.end())
        block = Block(
            page,
            start=match.start("fence"),
            end=match.end(),
            content_span=match.span("code"),
            indent=match["indent"],
            language=language,
            options=frozenset(options),
            code=match["code"],
            caption_span=caption_match.span("caption") if caption_match else None,
            alt_span=caption_match.span("alt") if caption_match else None,
        )
        if not match["closing"]:
            yield block.make_failure("this fence is never closed")
        yield from map(block.make_failure, _validate_block(block, previous_blocks=page.blocks))
        page.blocks.append(block)


def _validate_block(block: Block, previous_blocks: list[Block]) -> Iterator[str]:
    """Yield an error message for each invalid language, option or position of `block`."""
    if block.language not in FENCE_OPTIONS_BY_LANGUAGE:
        yield f"fence language {block.language!r} is not one of {list(FENCE_OPTIONS_BY_LANGUAGE)}"
        return
    valid_options = FENCE_OPTIONS_BY_LANGUAGE[block.language]
    for option in sorted(block.options - valid_options):
        yield f"unknown option {option!r}; this fence takes {sorted(valid_options)}"

    if block.language == "python" and block.indent:
        yield "an indented Python block would not be run; remove its indentation"
    elif block.language == "python":
        is_first = not any(previous.is_executed for previous in previous_blocks)
        if is_first and "continuation" in block.options:
            yield "the first Python block must not have the option `continuation`"
        elif not is_first and "continuation" not in block.options:
            yield "every Python block but the first needs the option `continuation`"
    if "figure" in block.options and not block.alt_span:
        yield "a `figure` block must be followed by a `Caption:` and an `Alt:` paragraph"
    if "output" in block.options and not (previous_blocks and previous_blocks[-1].is_executed):
        yield "the fence before a `text output` fence must be a Python block"
