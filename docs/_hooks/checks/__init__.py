"""The check stage. To add a check, write a function like those in `PAGE_CHECKS`, and list it there.

site.py calls translation_parity.py, link_targets.py and snapshots.py, which compare several files.

A claim is a value or assertion in a page's prose, verified against a Python expression. The lab is
the interactive sampling page.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from docs._hooks.checks import code_blocks, example, formulas, lab_links, syntax, unverified_numbers
from docs._hooks.checks.claims import Claim, check_claims
from docs._hooks.conversion.converter import Document
from docs._hooks.failures import Failure

PAGE_CHECKS: list[Callable[[Document], Iterable[Failure]]] = [
    code_blocks.check_block_results,
    unverified_numbers.check_numbers,
    unverified_numbers.check_number_allowlist,
    formulas.check_formulas,
    syntax.check_unparsed_syntax,
    syntax.check_heading_anchors,
    syntax.check_indented_code_blocks,
]


class CheckResult(NamedTuple):
    claims: list[Claim]  # the inline values that match their expressions
    failures: list[Failure]


def check_page(document: Document, example_logits: list[float]) -> CheckResult:
    """Run every check, so that all of a page's independent errors are reported together."""
    claims, failures = check_claims(document)
    failures += document.page.syntax_failures
    for check in PAGE_CHECKS:
        failures += check(document)
    failures += example.check_example_blocks(document.page, example_logits)
    failures += lab_links.check_lab_links(document, example_logits)
    return CheckResult(claims, failures)
