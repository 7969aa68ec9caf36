"""Passes each `notebook: true` page to mkdocs-jupyter, and inserts the outputs in its HTML."""

import os
import re
from html import unescape
from pathlib import Path

from docs._hooks.paths import ROOT

# Makes the kernel import this checkout's library, and read the configuration in this directory.
KERNEL_ENVIRONMENT = {
    "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
    "JUPYTER_CONFIG_DIR": str(Path(__file__).parent),
    "MPLBACKEND": "svg",
}
NOTEBOOK_HEADER = """\
# ---
# jupyter:
#   kernelspec: {name: python3, display_name: Python 3, language: python}
# ---
"""
# The text of an output listing, in a page's HTML or in that of jupyter_outputs.j2
OUTPUT_TEXT_PATTERN = re.compile(
    r'(?s)(<div class="[^"]*\boutput\b[^"]*"><pre>.*?<code>)(.*?)(?=</code>)'
)


def write_notebook_script(block_sources: list[str], file: Path) -> None:
    """Write `block_sources` to `file` in Jupytext's percent format.

    mkdocs-jupyter would add a style sheet to the page if the file were an .ipynb.
    """
    cells = "".join(f"\n# %%\n{source}" for source in block_sources)
    file.write_text(NOTEBOOK_HEADER + cells, encoding="utf-8")


def insert_outputs(html: str, jupyter_html: str) -> str:
    """Replace the outputs in `html` with Jupyter's. Raise ValueError if their text differs."""
    expected = [text for _, text in OUTPUT_TEXT_PATTERN.findall(html)]
    actual = [text for _, text in OUTPUT_TEXT_PATTERN.findall(jupyter_html)]
    if [unescape(text).split() for text in expected] != [unescape(text).split() for text in actual]:
        raise ValueError(f"expected the outputs {expected}, but Jupyter printed {actual}")
    outputs = iter(actual)
    return OUTPUT_TEXT_PATTERN.sub(lambda output_match: output_match[1] + next(outputs), html)
