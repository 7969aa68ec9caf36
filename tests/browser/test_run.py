"""The Run buttons of code blocks, with Pyodide.

Pyodide takes seconds to start, so each test runs several scenarios in one page.
"""

import json
import os
import re
import shutil
import zipfile

import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

from docs._hooks.artifacts import pyodide_runtime
from tests.browser.accessibility import find_violations
from tests.browser.harness import serve_directory
from tests.browser.run_actions import (
    PYTHON_TIMEOUT_MS,
    open_editor,
    run_block,
    start_run,
    wait_for_outcome,
)

PAGE_PATH = "en/temperature-zero/"
RUN_SOURCES_JS = """async ([moduleUrl, sources]) => {
  const { submitJob } = await import(moduleUrl);
  let output = "";
  const onEvent = (event) => (output += event.text ?? "");
  const outcome = await new Promise((onFinish) => submitJob({ sources, onEvent, onFinish }));
  return { ...outcome, output };
}"""


@pytest.fixture(autouse=True)
def _require_runtime(site):
    if not (site / "runtime").exists():
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") == "1" else pytest.skip)(
            pyodide_runtime.NOT_DOWNLOADED_MESSAGE
        )


def record_runtime_requests(page):
    """Return a list that receives the URL of each runtime file that `page` requests."""
    urls = []
    page.context.on(
        "request", lambda request: request.url.endswith(".bin") and urls.append(request.url)
    )
    return urls


def collect_examples(site_directory):
    """Map (sources to run in order, expected output or None) to the path of the block's page."""
    examples = {}
    for path in sorted(site_directory.rglob("index.html")):
        html = path.read_text(encoding="utf-8")
        if 'class="runnable' not in html:
            continue
        shared_sources = []
        for block in BeautifulSoup(html, "html.parser").select(".runnable"):
            sources = shared_sources if "shares-namespace" in block["class"] else []
            sources.append(block.code.text.rstrip())
            sibling = block.find_next_sibling()
            has_output = sibling is not None and "output" in sibling.get("class", [])
            examples[tuple(sources), sibling.code.text if has_output else None] = path
    return examples


def test_every_block_reproduces_its_expected_output(site, open_page, base_url):
    """This also fails if the library stops working on the browser's Python version."""
    page, examples = open_page(PAGE_PATH), collect_examples(site)
    assert sum(expected_output is not None for _, expected_output in examples) > 20
    for (sources, expected_output), path in examples.items():
        outcome = page.evaluate(RUN_SOURCES_JS, [f"{base_url}assets/runner/job-queue.js", sources])
        failure_message = f"{path}\n{sources[-1]}\n{outcome}"
        assert outcome["kind"] == "done", failure_message
        if expected_output is None:
            assert outcome["output"] or outcome["assertCount"], failure_message
        else:
            assert outcome["output"].split() == expected_output.split(), failure_message


def test_edit_propagates_to_later_blocks_and_leaves_verified_values_unchanged(open_page):
    page = open_page("en/temperature-and-truth/", width=360, has_touch=True)
    verified_elements = page.locator("article :is(.claim, .output)")
    verified_texts = verified_elements.all_text_contents()
    logits_block = page.locator(".runnable").first
    assert_block = page.locator(".runnable", has_text="assert round(100 * probs[0], 1)").last
    counts_block = page.locator(".runnable", has_text="print(counts)")
    expected_counts = counts_block.locator("+ .output code")
    assert not page.evaluate(
        "performance.getEntries().some(({ name }) => /runtime|editor/.test(name))"
    )

    editor = open_editor(logits_block)
    original_code = editor.input_value()
    editor.fill(re.sub(r"logits = \[.*\]", "logits = [0, 9, 0, 0]", original_code))
    status, output = run_block(assert_block)
    assert status == "It ended in an error."
    assert "assert round(100 * probs[0], 1) == " in output
    assert output.endswith("AssertionError: round(100 * probs[0], 1) = 0.0\n")
    assert run_block(counts_block).output.split() != expected_counts.text_content().split()
    expect(counts_block).to_contain_text("With your edits further up, not checked")
    assert verified_elements.all_text_contents() == verified_texts

    editor.fill("import decoding\ndecoding.softmax = None\nlogits = oops")
    status, output = run_block(counts_block)
    assert status.startswith("An earlier block failed.")
    assert "NameError: name 'oops'" in output
    counts_block.get_by_role("button", name="Go to it").click()
    expect(editor).to_be_focused()

    # Restoring the code manually, without Reset, must also undo the change to `decoding`.
    editor.fill(original_code)
    expect(counts_block).to_contain_text("The code has changed since this ran")
    assert run_block(counts_block).output.split() == expected_counts.text_content().split()
    expect(counts_block).to_contain_text("In your browser")
    editor.fill("print(1)")
    expect(counts_block).to_contain_text("The code has changed since this ran")
    editor.fill(original_code)
    expect(counts_block).to_contain_text("In your browser")
    editor.fill("print(1)")
    assert find_violations(page) == []


def test_errors_and_excess_output_are_reported_and_reset_restores_modules(
    open_page, browser_errors
):
    block = open_page(PAGE_PATH).locator(".runnable").first

    markup = "<img src=x onerror=alert(1)><b>ñ</b>"
    assert run_block(block, f"print('{markup}')").output == f"{markup}\n"
    assert markup in run_block(block, f"raise ValueError('{markup}')").output
    assert block.locator("img, b").count() == 0

    status, output = run_block(block, "while True: print('again')")
    assert (status, len(output)) == ("It printed too much, and was cut off.", 10_000)
    assert len(run_block(block, "raise ValueError('long' * 10**6)").output) < 11_000
    for code, expected_output, expected_hint_pattern in [
        ("print(1", "SyntaxError", "^$"),
        ("raise SystemExit", "SystemExit", "^$"),
        ("def f(): f()\nf()", "RecursionError", "^$"),
        ("open('docs/assets/data/absent.f32')", "FileNotFoundError", "^$"),
        ("input()", "EOFError", "cannot read from the keyboard"),
        ("import matplotlib", "ModuleNotFoundError", "Only NumPy"),
        ("import numpy as np\nnp.arange(100_001).sum()", "705082704", "32 bits"),
        ("import numpy as np\nnp.arange(100_001, dtype=np.int64).sum()", "5000050000", "np.int64"),
    ]:
        assert expected_output in run_block(block, code).output
        expect(block.locator(".run-hint")).to_have_text(re.compile(expected_hint_pattern))
    browser_errors[:] = [error for error in browser_errors if "404" not in error]

    run_block(block, "import numpy as np\nnp.set_printoptions(precision=1)\nleaked = 1")
    output = run_block(block, "import numpy as np\nnp.array([0.125]), 'leaked' in dir()").output
    assert output == "(array([0.125]), False)\n"

    # A change to a module persists until Reset.
    marker_check_code = "import numpy\nhasattr(numpy, 'marker')"
    run_block(block, "import numpy\nnumpy.marker = 1")
    assert run_block(block, marker_check_code).output == "True\n"
    block.get_by_role("button", name="Reset").click()
    assert run_block(block, marker_check_code).output == "False\n"


def test_python_starts_offline_once_downloaded(site, open_page, browser_errors):
    page = open_page("en/real-model/")
    block, runtime_urls = page.locator(".runnable").first, record_runtime_requests(page)
    editor = open_editor(block)
    original_code = editor.input_value()  # This code reads a data file.

    # Stop an infinite loop with the keyboard, which terminates the worker.
    editor.fill(f"{original_code}\nprint('looping')\nwhile True: pass")
    page.keyboard.press("Control+Enter")
    expect(block.locator(".run-result")).to_contain_text("looping", timeout=PYTHON_TIMEOUT_MS)
    page.keyboard.press("Escape")
    expect(block.get_by_role("button", name="Stop")).to_be_focused()
    page.keyboard.press("Enter")
    status, output = wait_for_outcome(block)
    assert status == "Stopped."

    page.context.set_offline(True)
    assert run_block(block, f"{original_code}\nprint('looping')").output == output
    assert "ConnectionError" in run_block(block, "open('docs/assets/data/other.csv')").output
    expect(block).to_contain_text("A data file could not be downloaded")

    page.context.set_offline(False)
    page.goto("temperature-zero/", wait_until="networkidle")
    page.context.set_offline(True)
    assert run_block(block).status.startswith("Listo")
    assert len(runtime_urls) == len(list(site.glob("runtime/*.bin")))
    browser_errors[:] = [error for error in browser_errors if "DISCONNECTED" not in error]


def test_offline_message_clears_when_the_connection_returns(open_page, browser_errors):
    page = open_page(PAGE_PATH)
    block = page.locator(".runnable").first
    for expected_status in ["No connection", "Python could not be downloaded"]:
        page.context.set_offline(True)
        assert run_block(block).status.startswith(expected_status)
        page.context.set_offline(False)
        expect(block.get_by_role("status")).to_be_empty()
        open_editor(block)  # This loads the runner's scripts, but not Python.
    browser_errors[:] = [error for error in browser_errors if "DISCONNECTED" not in error]


def test_stalled_download_is_reported_and_can_be_stopped(site, new_page, open_page):
    page = new_page()
    page.clock.install()
    page.route("**/*.bin", lambda route: None)  # The requests are never answered.
    block = open_page(PAGE_PATH, page=page).locator(".runnable").first
    status = block.get_by_role("status")
    page.clock.pause_at(page.evaluate("Date.now()") / 1000 + 3600)
    start_run(block)
    megabytes = sum(file.stat().st_size for file in site.glob("runtime/*.bin")) / 1e6
    expect(status).to_have_text(f"Downloading Python ({megabytes:.1f} MB), just once…")
    page.clock.run_for(10_000)
    expect(status).to_have_text("The download has stalled. Check your connection.")
    block.get_by_role("button", name="Stop").click()
    expect(status).to_have_text("Stopped.")


def test_corrupt_download_is_retried_and_only_a_changed_file_is_downloaded_again(
    site, new_page, tmp_path
):
    for directory in ["assets", "downloads", "runtime", PAGE_PATH]:
        shutil.copytree(site / directory, tmp_path / directory)
    manifest = json.loads((tmp_path / "runtime/files.json").read_bytes())
    (library_entry,) = (entry for entry in manifest if entry["name"].startswith("decoding"))
    library_path = tmp_path / "runtime" / library_entry["filename"]
    library_bytes = library_path.read_bytes()
    page = new_page()
    with serve_directory(tmp_path) as url:
        page.goto(url + PAGE_PATH)
        block = page.locator(".runnable").first
        library_path.write_bytes(library_bytes[:-100])
        assert run_block(block).status.startswith("Python could not be downloaded")
        library_path.write_bytes(library_bytes)
        assert run_block(block).status.startswith("Done")

        # The site is republished, with a different library under the same version number.
        (wheel_path,) = tmp_path.glob("downloads/*.whl")
        with zipfile.ZipFile(wheel_path, "a") as wheel:
            wheel.writestr("decoding/added.py", "print('new')")
        shutil.rmtree(tmp_path / "runtime")
        (tmp_path / "runtime").mkdir()
        wheels = {file.name: file.read_bytes() for file in tmp_path.glob("downloads/*.whl")}
        for relative_path, data in pyodide_runtime.package_runtime(wheels).items():
            (tmp_path / relative_path).write_bytes(data)
        runtime_urls = record_runtime_requests(page)
        page.reload()
        assert run_block(block, "import decoding.added") == ("Done.", "new\n")
        assert len(runtime_urls) == 1
