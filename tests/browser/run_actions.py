"""Actions on a runnable code block. `block` is the locator of a `.runnable` element."""

import re
from typing import NamedTuple

from playwright.sync_api import expect

# Starting Python takes seconds of CPU time, and the tests may share the CPU with a build.
PYTHON_TIMEOUT_MS = 180_000


class RunOutcome(NamedTuple):
    status: str
    output: str


def open_editor(block):
    """Return the block's textarea, after clicking Edit unless the editor is already open."""
    editor = block.locator("textarea")
    if not editor.count():
        block.locator(".run-toolbar > button").nth(1).click()
        expect(editor).to_be_focused()
    return editor


def start_run(block):
    """Click Run, and wait until the block has handled the click."""
    status = block.get_by_role("status")
    status.evaluate("status => status.replaceChildren()")
    block.locator(".run-button").click()
    expect(status).not_to_have_text(re.compile("^(Loading…|Cargando…)?$"))


def wait_for_outcome(block):
    """Wait until the run ends, and return its status message and its output."""
    block.locator(".run-button").wait_for(timeout=PYTHON_TIMEOUT_MS)
    output = "".join(block.locator(".run-result pre").all_text_contents())
    return RunOutcome(block.get_by_role("status").text_content(), output)


def run_block(block, code=None):
    """Run the block, after replacing its code with `code` if given."""
    if code is not None:
        open_editor(block).fill(code)
    start_run(block)
    return wait_for_outcome(block)
