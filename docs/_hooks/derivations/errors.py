"""The errors raised when a value in a page has no derivation (sequence of arithmetic steps)."""

import ast


class DerivationError(Exception):
    """Reported as a failure only if `Page.requires_derivations` is true."""


class UnsupportedExpressionError(DerivationError):
    def __init__(self, node: ast.expr) -> None:
        super().__init__(f"the build has no arithmetic steps for `{ast.unparse(node)}`")


class TooManyTermsError(DerivationError):
    def __init__(self) -> None:
        super().__init__("an operand has too many elements to enter in a calculator")
