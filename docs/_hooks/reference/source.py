"""Formats the library's source code as Markdown, for pages that display it."""

import inspect
import textwrap
from typing import Any


def format_source(*objects: Any) -> str:
    """Return the source of `objects` (functions, classes or modules) as one fenced block."""
    code = "\n".join(textwrap.dedent(inspect.getsource(definition)) for definition in objects)
    return f"```python\n{code}```"


def format_details(markdown: str, summary: str) -> str:
    """Wrap `markdown` in a collapsed <details> element."""
    return f'??? source "{summary}"\n\n{textwrap.indent(markdown, "    ")}'
