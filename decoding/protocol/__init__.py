"""Compare decoding settings on questions whose answers are known.

The command `decoding-protocol` requires the `protocol` extra. `mark`, the public function that
scores one answer, requires no extra.
"""

from decoding.protocol.scoring.rule import mark

__all__ = ["mark"]
