"""Renders the API reference as Markdown, with an entry for each public name.

spanish.yml has the translation of each passage: a docstring's paragraph, or a heading.
"""

import inspect
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import yaml

from docs._hooks.reference.entries import (
    DOCUMENTED_MODULES,
    Entry,
    list_entries,
    load_library,
    run_example,
    validate_docstring,
)
from docs._hooks.reference.source import format_details

# A code span in a docstring, such as `softmax`
CODE_SPAN_PATTERN = re.compile(r"`([^`]+)`")

# The heading for each kind of section. griffe parses "See Also" as an admonition.
HEADINGS = {
    "parameters": "Arguments",
    "attributes": "Fields",
    "returns": "Returns",
    "yields": "Yields",
    "raises": "Raises",
    "admonition": "See also",
    "examples": "Example",
}


@dataclass
class TranslationContext:
    """The target language, and an error for each passage that has no translation into it."""

    lang: str
    missing_translations: list[ValueError] = field(default_factory=list)


def render_module(module: str, *, lang: str) -> str:
    """Return the entries of `module` as Markdown. Raise ValueError if an entry is incomplete."""
    context = TranslationContext(lang)
    blocks = [block for entry in list_entries(module) for block in _render_entry(entry, context)]
    if context.missing_translations:
        raise ValueError("\n".join(map(str, context.missing_translations)))
    return "\n\n".join(blocks)


@cache
def load_translations() -> dict[str, str]:
    """Return the Spanish for each English passage."""
    text = Path(__file__).with_name("spanish.yml").read_text(encoding="utf-8")
    return {pair["en"]: pair["es"] for pair in yaml.load(text, yaml.CSafeLoader)}


def _render_entry(entry: Entry, context: TranslationContext) -> Iterator[str]:
    """Yield an entry's heading, signature, docstring and source, as Markdown blocks."""
    validate_docstring(entry)
    yield f"### `{entry.name}` {{#{entry.name} .api-heading}}"
    if entry.parameters:
        unannotated_parameters = [
            parameter.replace(annotation=parameter.empty) for parameter in entry.parameters
        ]
        signature_text = f"{entry.definition.name}{inspect.Signature(unannotated_parameters)}"
        yield f"```{{ .python .signature .no-copy }}\n{signature_text}\n```"
    for section in entry.sections:
        if section.kind.value == "text":
            yield from (
                _translate_passage(entry, text, context) for text in section.value.split("\n\n")
            )
        else:
            yield (
                _translate_passage(entry, HEADINGS[section.kind.value], context) + "\n{ .label }"
            )
            yield _render_section(entry, section, context)
    code = f"```python\n{_get_source_without_docstring(entry)}\n```"
    yield format_details(code, f"{_translate_passage(entry, 'Source', context)}: {entry.file}")


def _render_section(entry: Entry, section: Any, context: TranslationContext) -> str:
    """Return the body of one section of a docstring."""
    match section.kind.value:
        case "examples":
            return _render_example(entry)
        case "admonition":
            return _render_see_also(entry, section.value.description)
        case "returns" | "yields":
            return _translate_passage(entry, section.value[0].description, context)
        case "raises":
            return _render_definition_list(
                (f"`{error.annotation}`", _translate_passage(entry, error.description, context))
                for error in section.value
            )
        case _:  # a function's arguments, or a named tuple's fields
            return _render_definition_list(
                (
                    f"`{argument.name}` <small>`{_format_annotation(argument)}`</small>",
                    _translate_passage(entry, argument.description, context, argument.name),
                )
                for argument in section.value
            )


def _render_example(entry: Entry) -> str:
    script, stdout = run_example(entry)
    code = f"```{{ .python .example }}\n{script}```"
    if not stdout:
        return code
    return f"{code}\n\n```{{ .text .output .no-copy }}\n{stdout}```"


def _render_see_also(entry: Entry, text: str) -> str:
    names = CODE_SPAN_PATTERN.findall(text)
    for name in names:
        if _resolve_name(entry, name) is None:
            raise entry.make_error(f"See Also names {name}, which has no entry")
    return ", ".join(_render_link(entry, name) for name in names)


def _render_definition_list(terms: Iterable[tuple[str, str]]) -> str:
    items = "".join(
        f'<dt markdown="span">{term}</dt>\n<dd markdown="span">{description}</dd>\n'
        for term, description in terms
    )
    return f'<dl class="definition-list" markdown>\n{items}</dl>'


def _translate_passage(
    entry: Entry, english_text: str, context: TranslationContext, argument_name: str = ""
) -> str:
    """Return a passage in the page's language, with the names of other entries linked."""
    text = " ".join(english_text.split())
    if context.lang == "es":
        if text not in load_translations():
            subject = f"parameter `{argument_name}`" if argument_name else "this text"
            message = f"docs/_hooks/reference/spanish.yml has no translation of {subject}: «{text}»"
            context.missing_translations.append(entry.make_error(message))
        text = load_translations().get(text, text)

    parameter_names = {parameter.name for parameter in entry.parameters}

    def link_code_span(span: re.Match[str]) -> str:
        # An argument may share its name with an entry, as the `greedy` of `generate` does.
        return span[0] if span[1] in parameter_names else _render_link(entry, span[1])

    return CODE_SPAN_PATTERN.sub(link_code_span, text)


def _render_link(entry: Entry, name: str) -> str:
    target = _resolve_name(entry, name)
    return f"[`{name}`](#{target})" if target and target != entry.name else f"`{name}`"


def _resolve_name(entry: Entry, name: str) -> str | None:
    """Return the qualified public name for `name`, or None. The module of `entry` has priority."""
    module = entry.name.rpartition(".")[0]
    for full_name in (f"{module}.{name}", f"decoding.{name}", name):
        if full_name in _get_public_names():
            return full_name
    return None


@cache
def _get_public_names() -> set[str]:
    return {entry.name for module in DOCUMENTED_MODULES for entry in list_entries(module)}


def _format_annotation(argument: Any) -> str:
    """Return the argument's annotation, with the library's type aliases expanded."""
    path = getattr(argument.annotation, "canonical_path", "")
    if path.startswith("decoding.") and load_library().modules_collection[path].is_type_alias:
        return str(load_library().modules_collection[path].value)
    return str(argument.annotation)


def _get_source_without_docstring(entry: Entry) -> str:
    definition = entry.definition
    docstring_lines = range(definition.docstring.lineno, definition.docstring.endlineno + 1)
    numbered_lines = enumerate(definition.lines, start=definition.lineno)
    code = "\n".join(
        text for line_number, text in numbered_lines if line_number not in docstring_lines
    )
    return code.replace(":\n\n", ":\n", 1)  # a class has a blank line after its docstring
