"""Renders a derivation (arithmetic steps) as HTML: each instruction, followed by its equations."""

import math
from dataclasses import dataclass
from html import escape
from itertools import groupby
from urllib.parse import urlencode

from decoding import formatting
from docs._analysis.calculator import COMPARISONS, EXP, Operation, Term
from docs._analysis.explained import LIST_SEPARATORS, LocalizedText
from docs._hooks.derivations import instructions
from docs._hooks.derivations.rounding import MAX_FIXED_NOTATION, RoundedDerivation
from docs._hooks.number_format import count_decimals

MIN_FIXED_NOTATION = 1e-6  # A smaller number is written in scientific notation.


@dataclass
class DerivationRenderer:
    derivation: RoundedDerivation
    expected: str | None  # the value's text in the page, or None if the value is not numeric
    lang: str
    answers_url: str  # the page that lists a model's recorded answers, relative to the current page

    def render_html(self) -> str:
        # Literals have no instruction. They are dropped first, so that they do not split a group.
        terms = [term for term in self.derivation.terms if term.instruction]
        steps = [
            self._render_step(instruction, list(step_terms))
            for instruction, step_terms in groupby(terms, lambda term: term.instruction)
            if instruction
        ]
        if self._needs_rounding_step():
            result = f"<strong>{escape(str(self.expected))}</strong>"
            steps.append(f"{instructions.ROUND_TO_PAGE_PRECISION.translate(self.lang)} {result}")
        if len(steps) == 1:
            return f"<p>{steps[0]}</p>"
        items = "".join(f"<li>{step}</li>" for step in steps)
        return f"<ol>{items}</ol>"

    def _needs_rounding_step(self) -> bool:
        """Return whether a list of results needs an extra step that rounds it to `expected`."""
        results = self.derivation.results
        if self.expected is None or len(results) == 1:
            return False
        instruction = results[0].instruction
        is_one_line = all(
            not term.operation and term.instruction is instruction for term in results
        )
        return not is_one_line or self._format_list(results) != self.expected

    def _render_step(self, instruction: LocalizedText, terms: list[Term]) -> str:
        if any(term.operation for term in terms):
            lines = [self._format_line(term, term.operation) for term in terms if term.operation]
        elif isinstance(terms[0].value, bool | str):
            lines = []  # Only the instruction is shown.
        elif self._is_final_result(terms[0]):
            lines = [str(self.expected)]
        else:
            lines = [self._format_list(terms)]

        parts = [escape(instruction.translate(self.lang), quote=False)]
        parts += [f"<strong>{escape(line)}</strong>" for line in lines]
        if (filters := terms[0].answer_filters) is not None:
            url = f"{self.answers_url}?{urlencode(filters)}".removesuffix("?")
            label = instructions.ANSWERS_LINK.translate(self.lang)
            parts.append(f'<a href="{escape(url)}">{label}</a>')
        return " ".join(parts)

    def _format_line(self, term: Term, operation: Operation) -> str:
        operands = [
            self._format_number(self.derivation.rounded_results[operand_term])
            for operand_term in term.operands
        ]
        if operation is not EXP:  # The template of EXP has parentheses already.
            operands = [_parenthesise_if_needed(operand) for operand in operands]
        left_side = operation.template.format(*operands)
        if operation in COMPARISONS:
            return left_side
        value = self.derivation.rounded_results[term]
        right_side = self._format_number(value)
        if self._is_final_result(term):
            value, right_side = self._format_final_result(term, str(self.expected))
        symbol = operation.result_symbol or ("=" if self._is_exact(term, value) else "≈")
        return f"{left_side} {symbol} {right_side}"

    def _is_exact(self, term: Term, value: float) -> bool:
        """Return whether `value` is the unrounded result. An underflow to zero is inexact."""
        is_exact_result_positive = term.operation is EXP or (
            term.may_round_to_zero and term.operands[0].value > 0
        )
        is_close = math.isclose(value, self.derivation.unrounded_results[term], rel_tol=1e-12)
        return is_close and not (value == 0 and is_exact_result_positive)

    def _format_final_result(self, term: Term, expected: str) -> tuple[float, str]:
        """Return the displayed value and its text. A percentage is shown as "0.575 = 57.5%"."""
        if expected[0] in "<>":  # as in >99.9%
            value = self.derivation.rounded_results[term]
            return value, f"{self._format_number(value)} → {expected}"
        value = self.derivation.unrounded_results[term]
        decimal_count = count_decimals(expected, self.lang)
        if "%" not in expected:
            return round(value, decimal_count), expected
        fraction = formatting.number(value, lang=self.lang, digits=decimal_count + 2)
        return round(value, decimal_count + 2), f"{fraction} = {expected}"

    def _is_final_result(self, term: Term) -> bool:
        return self.expected is not None and self.derivation.results == [term]

    def _format_list(self, terms: list[Term]) -> str:
        items = [self._format_number(self.derivation.rounded_results[term]) for term in terms]
        return LIST_SEPARATORS[self.lang].join(items)

    def _format_number(self, value: float) -> str:
        if value == 0 or MIN_FIXED_NOTATION <= abs(value) < MAX_FIXED_NOTATION:
            return formatting.number(value, lang=self.lang)
        significand, exponent = f"{value:.11e}".split("e")
        factor = formatting.number(float(significand), lang=self.lang)
        return f"{factor} × 10^{formatting.number(int(exponent), lang=self.lang)}"


def _parenthesise_if_needed(operand: str) -> str:
    """Parenthesise an operand such as −2 or 5 × 10^20, whose symbol would look like an operator."""
    return f"({operand})" if operand.startswith("−") or "×" in operand else operand
