"""The error that ends a command with a message instead of a traceback."""

from collections.abc import Iterable


class ProtocolError(Exception):
    """A fatal error of the command `decoding-protocol`. `details` are extra lines to print."""

    def __init__(self, message: str, details: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.details = list(details)
