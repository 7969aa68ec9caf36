"""Measures the time from saving a page to serving it, in `mkdocs serve` and `quarto preview`."""

import contextlib
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from itertools import count, cycle, islice
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import psutil

from docs._hooks.failures import Edit, apply_edits
from docs._hooks.parser import INLINE_VALUE_PATTERN
from tests.benchmarks.build import copy_project, measure_memory_mb
from tests.benchmarks.results import save_results
from tests.support.checkout import MKDOCS_EXECUTABLE
from tests.support.serving import find_free_port, wait_for_response, wait_until

EDIT_COUNT = 100  # total edits between the two memory measurements
QUARTO_EDIT_COUNT = 3
QUARTO_COOLDOWN_SECONDS = 2  # Quarto is still busy briefly after writing a page.
STARTUP_TIMEOUT_SECONDS = 600
# Both servers poll or debounce, so each save comes after a random delay.
JITTER_RANGE_SECONDS = (0.3, 0.8)
QUARTO_CONFIG = "project: {type: website}\nwebsite: {sidebar: {contents: auto}}\n"

rng = random.Random(0)
# The build rejects a bare number in prose, but accepts a word such as "edit7".
unique_words = (f"edit{number}" for number in count())


@contextlib.contextmanager
def run_server(command, root, **env):
    output = subprocess.DEVNULL
    server = psutil.Popen(command, cwd=root, env=os.environ | env, stdout=output, stderr=output)
    try:
        yield server
    finally:
        for process in [*server.children(recursive=True), server]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.terminate()
        server.wait()


def time_startup(server, url):
    start = perf_counter()
    wait_for_response(server, url, "</html>", STARTUP_TIMEOUT_SECONDS)
    return perf_counter() - start


def time_edit(file, wait_for_html, should_edit_code):
    """Append a sentence to `file`, and return the seconds until the HTML contains it.

    If `should_edit_code` is true, also add a comment to the first Python block.
    """
    word = next(unique_words)
    text = file.read_text(encoding="utf-8") + f"\nSome {word} prose.\n"
    if should_edit_code:
        text = re.sub(r"(?m)^```\{?python.*\n", rf"\g<0># {word}\n", text, count=1)
    sleep(rng.uniform(*JITTER_RANGE_SECONDS))
    start = perf_counter()
    file.write_text(text, encoding="utf-8")
    html = wait_for_html(f"Some {word} prose")
    seconds = perf_counter() - start
    assert 'class="failures' not in html, f"the edit to {file} failed a check"
    return seconds


def benchmark_site(root, pages):
    """Return the start-up time, the prose and code edit times by page, and the memory used."""
    address = f"127.0.0.1:{find_free_port()}"
    with run_server([MKDOCS_EXECUTABLE, "serve", "--dev-addr", address], root) as server:

        def time_page_edit(page, should_edit_code=False):
            wait_for_html = partial(wait_for_response, server, f"http://{address}/{page.url}")
            return time_edit(root / page.path, wait_for_html, should_edit_code)

        startup_seconds = time_startup(server, f"http://{address}/")
        memory_usage_mb = [measure_memory_mb(server)]
        prose_seconds_by_page = {page: time_page_edit(page) for page in pages}
        code_seconds_by_page = {
            page: time_page_edit(page, should_edit_code=True)
            for page in pages
            if page.python_blocks
        }
        remaining_count = EDIT_COUNT - len(prose_seconds_by_page) - len(code_seconds_by_page)
        for index, page in enumerate(islice(cycle(code_seconds_by_page), remaining_count)):
            time_page_edit(page, should_edit_code=index % 2)
        sleep(2)  # The search index is rebuilt by a subprocess: wait for it to exit.
        memory_usage_mb.append(measure_memory_mb(server))
    return startup_seconds, prose_seconds_by_page, code_seconds_by_page, memory_usage_mb


def convert_to_quarto(page, should_execute_code):
    """Return `page` as Quarto Markdown: its prose and code, without this site's check syntax."""
    language = "{python}" if should_execute_code else "python"
    edits = [
        Edit(block.start, block.end, f"```{language}\n{block.code}```" if block.is_executed else "")
        for block in page.blocks
    ]
    body = INLINE_VALUE_PATTERN.sub(
        r"\g<expected>", apply_edits(page.source, edits, page.body_start)
    )
    return f"---\ntitle: {page.name}\n---\n" + re.sub(r"</?div[^>]*>", "", body)


def benchmark_quarto(root, pages, prose_page, code_page):
    """Return Quarto's start-up, prose edit and code edit times, in seconds.

    Only `code_page` executes code, so a prose edit is at least as fast as with Quarto's cache.
    """
    quarto_root = root.with_name("quarto")
    quarto_root.mkdir()
    (quarto_root / "_quarto.yml").write_text(QUARTO_CONFIG, encoding="utf-8")
    files = {page: quarto_root / f"{page.lang}-{page.name}.qmd" for page in pages}
    for page, file in files.items():
        file.write_text(convert_to_quarto(page, should_execute_code=False), encoding="utf-8")
    code_file = quarto_root / "index.qmd"
    code_file.write_text(convert_to_quarto(code_page, should_execute_code=True), encoding="utf-8")
    shutil.copytree(root / "docs/assets/data", quarto_root / "docs/assets/data")

    port = find_free_port()
    url = f"http://127.0.0.1:{port}/"
    command = ["quarto", "preview", "--no-browser", "--host", "127.0.0.1", "--port", str(port)]
    with run_server(
        command, quarto_root, QUARTO_PYTHON=sys.executable, PYTHONPATH=str(root)
    ) as server:
        startup_seconds = time_startup(server, url)
        prose_seconds = time_quarto_edits(files[prose_page], should_edit_code=False)
        return startup_seconds, prose_seconds, time_quarto_edits(code_file, should_edit_code=True)


def time_quarto_edits(file, should_edit_code):
    """Return the median seconds from saving `file` until Quarto writes its HTML.

    Poll the output file, because an HTTP request during a render makes Quarto render again.
    """
    output_file = file.parent / "_site" / f"{file.stem}.html"

    def wait_for_html(text):
        def read_matching_html():
            with contextlib.suppress(FileNotFoundError):
                html = output_file.read_text(encoding="utf-8", errors="replace")
                return html if text in html else None

        return wait_until(read_matching_html, f"{text!r} in {output_file}")

    times = []
    for _ in range(1 + QUARTO_EDIT_COUNT):
        times.append(time_edit(file, wait_for_html, should_edit_code))
        sleep(QUARTO_COOLDOWN_SECONDS)
    return median(times[1:])  # The first edit is a warm-up, which starts the kernel.


def main():
    with tempfile.TemporaryDirectory() as directory:
        checkout, pages = copy_project(Path(directory, "site"))
        startup_seconds, prose_seconds_by_page, code_seconds_by_page, memory_usage_mb = (
            benchmark_site(checkout.root, pages)
        )
        site_times = [prose_seconds_by_page, code_seconds_by_page]
        slowest_pages = [max(times, key=times.get) for times in site_times]
        quarto_startup_seconds, *quarto_times = benchmark_quarto(
            checkout.root, pages, *slowest_pages
        )
    results = {  # All times are in seconds.
        kind: {
            "page_count": len(times),
            "median": median(times.values()),
            "slowest": times[slowest_page],
            "slowest_page": slowest_page.path,
            "quarto": quarto_seconds,
            "speed_up": quarto_seconds / times[slowest_page],
        }
        for kind, times, slowest_page, quarto_seconds in zip(
            ("prose", "code"), site_times, slowest_pages, quarto_times, strict=True
        )
    }
    results |= {"edit_count": EDIT_COUNT, "memory_mb": memory_usage_mb}
    results["startup"] = {"site": startup_seconds, "quarto": quarto_startup_seconds}
    save_results("preview", results)
    print(results)


if __name__ == "__main__":
    main()
