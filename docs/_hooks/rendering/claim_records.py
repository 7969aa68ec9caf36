"""Builds each claim's JSON record, for claims.json and for its page's proofs.json.

A claim is a value or assertion in a page's prose, verified against a Python expression. proofs.json
supplies the popover that shows a claim's expression, code and derivation (arithmetic steps).
"""

import ast
from typing import Any

from docs._hooks.checks.claims import Claim
from docs._hooks.rendering.html import PageRenderer

type ClaimRecord = dict[str, Any]


def build_claim_record(claim: Claim, renderer: PageRenderer, derivation: str | None) -> ClaimRecord:
    """Return the record of `claim`. Its keys are a public format: do not rename or remove any.

    "stated" is the text shown in the page, and "working" is the derivation's HTML.
    """
    page, citation = claim.page, claim.citation
    constant_assignments = [statement.constant_assignment for statement in claim.dependencies]
    code_snippets = [
        statement.code for statement in claim.dependencies if not statement.constant_assignment
    ]
    return {
        "id": claim.id,
        "page": page.name,
        "url": f"{page.unprefixed_url}#{claim.anchor}",
        "file": page.path,
        "line": claim.inline_value.line,
        "kind": claim.kind.value,
        "stated": claim.text,
        "value": claim.value,
        "expression": claim.inline_value.expression,
        "block_line": claim.block_line,
        "source": citation and citation.titles[page.lang],
        "source_url": citation and citation.url,
        "command": citation and citation.command,
        "sentence": renderer.format_as_text(claim.sentence),
        "inputs": dict(filter(None, constant_assignments)),
        "code": "\n".join(code_snippets),
        "working": derivation,
        "functions": _find_called_functions(claim),
    }


def _find_called_functions(claim: Claim) -> list[str]:
    """Return the qualified name of each function that a claim calls, however it was imported."""
    trees = [
        *(statement.node for statement in claim.dependencies),
        ast.parse(claim.inline_value.expression),
    ]
    qualified_names = {}
    called_names = []
    for tree in trees:
        for node in ast.walk(tree):
            match node:
                case ast.ImportFrom(module, aliases):
                    for alias in aliases:
                        qualified_names[alias.asname or alias.name] = f"{module}.{alias.name}"
                case ast.alias(module, str(alias_name)):  # import decoding as d
                    qualified_names.setdefault(alias_name, module)
                case ast.Call(function):
                    base_name, dot, attribute_path = ast.unparse(function).partition(".")
                    called_names.append(
                        qualified_names.get(base_name, base_name) + dot + attribute_path
                    )
    return list(dict.fromkeys(called_names))
