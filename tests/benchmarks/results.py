"""Saves benchmark results as JSON. The build checks the documented numbers against them."""

import json

from tests.support.checkout import ROOT

RESULTS_DIRECTORY = ROOT / "docs/_measurements"


def save_results(name, results):
    """Write `results` to `name`.json, rounding floats to four significant digits."""
    rounded = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.4g}"))
    text = json.dumps(rounded, indent=1) + "\n"
    (RESULTS_DIRECTORY / f"{name}.json").write_text(text, encoding="utf-8", newline="\n")
