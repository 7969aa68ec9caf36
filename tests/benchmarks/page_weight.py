"""Measures the page weight and layout shift of site/, against a baseline site.

The baseline, "stock" in the results, is mkdocs-jupyter with its default configuration.
"""

import subprocess
import tempfile
from pathlib import Path

import nbformat
from playwright.sync_api import sync_playwright

from tests.benchmarks.results import save_results
from tests.browser.harness import find_chromium, launch_chromium, serve_directory
from tests.browser.page_load import BUDGETED_PAGE_PATHS, measure_first_visit
from tests.support.checkout import MKDOCS_EXECUTABLE

BASELINE_CONFIG = """
site_name: Stock
theme: {name: material}
plugins: [search, mkdocs-jupyter: {execute: true, cache: false}]
"""
FIGURE_CELL = """
import decoding, matplotlib.pyplot as plt
plt.bar(list("ABCD"), decoding.softmax([2, 1, 0.5, 0.1], temperature={}));
"""


def build_baseline_site(root):
    (root / "docs").mkdir(parents=True)
    (root / "mkdocs.yml").write_text(BASELINE_CONFIG, encoding="utf-8")
    cells = [nbformat.v4.new_markdown_cell("# Page")]
    cells += [
        nbformat.v4.new_code_cell(FIGURE_CELL.format(temperature)) for temperature in (0.5, 1)
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), root / "docs/0.ipynb")
    subprocess.run([MKDOCS_EXECUTABLE, "build", "--quiet"], cwd=root, check=True)


def measure_worst_case(browser, site_directory, paths):
    """Return the maximum weight in KB and the maximum layout shift, over `paths` and two widths."""
    measurements = []
    with serve_directory(site_directory) as base_url:
        for path in paths:
            for width in (360, 1280):
                with browser.new_page(viewport={"width": width, "height": 800}) as page:
                    weight, shift = measure_first_visit(page, site_directory, base_url, path)
                print(f"{path:28}{width:5} px{weight:7.1f} KB   layout shift {shift:.4f}")
                measurements.append((weight, shift))
    weights, shifts = zip(*measurements, strict=True)
    return max(weights), max(shifts)


def main():
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as baseline_directory:
        browser = launch_chromium(playwright, find_chromium(playwright))
        page_measurements = {
            path.strip("/") or "home": measure_worst_case(
                browser, Path("site"), [path, f"en/{path}"]
            )
            for path in BUDGETED_PAGE_PATHS
        }
        print("Baseline (mkdocs-jupyter), excluding its requests to other hosts:")
        build_baseline_site(Path(baseline_directory))
        baseline_kb, _ = measure_worst_case(browser, Path(baseline_directory, "site"), ["0/"])
    kb_by_page = {name: weight for name, (weight, _) in page_measurements.items()}
    save_results(
        "weight",
        {
            "kb": kb_by_page,
            "heaviest_kb": max(kb_by_page.values()),
            "stock_kb": baseline_kb,
            "share_of_stock": max(kb_by_page.values()) / baseline_kb,
            "layout_shift": max(shift for _, shift in page_measurements.values()),
        },
    )


if __name__ == "__main__":
    main()
