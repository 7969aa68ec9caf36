"""Measures the download size and latency of the Run button, which executes a code block in Pyodide.

Run `make site` first.
"""

import sys
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from docs._hooks.artifacts import pyodide_runtime
from tests.benchmarks.results import save_results
from tests.browser.harness import (
    CHROMIUM_INSTALL_HINT,
    find_chromium,
    launch_chromium,
    serve_directory,
)

SITE_DIRECTORY = Path("site")
VISIT_COUNT = 5
WARM_RUN_COUNT = 10

# Clicks Run, and returns the milliseconds until each status message, keyed by its first word, and
# until the output is painted ("Painted").
MEASURE_RUN_SCRIPT = """async (block) => {
  const button = block.querySelector(".run-button");
  const status = block.querySelector("[role=status]");
  block.scrollIntoView();
  const times = {};
  let hasStarted = false;
  const startTime = performance.now();
  button.click();
  await new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      times[status.textContent.match(/\\w*/)[0]] ??= performance.now() - startTime;
      hasStarted ||= button.matches(".stop");
      if (!hasStarted || !button.matches(".run-button")) return;
      observer.disconnect();
      resolve();
    }).observe(status, { childList: true });
  });
  if (!("Done" in times)) throw new Error(status.textContent);
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  return { ...times, Painted: performance.now() - startTime };
}"""


def measure_visit(page, base_url):
    """With an empty cache, run a block, run it again, and then run one on another page."""
    page.goto(f"{base_url}en/temperature-and-truth/", wait_until="networkidle")
    block = page.locator(".runnable", has_text="print(counts)")
    cold_ms = block.evaluate(MEASURE_RUN_SCRIPT)
    warm_ms = [block.evaluate(MEASURE_RUN_SCRIPT)["Painted"] for _ in range(WARM_RUN_COUNT)]
    page.goto(f"{base_url}en/temperature-limits/", wait_until="networkidle")
    other_page_ms = page.locator(".runnable").last.evaluate(MEASURE_RUN_SCRIPT)
    return {
        "first_s": cold_ms["Painted"] / 1000,  # the cold run, which has the next three phases
        "fetching_s": cold_ms["Starting"] / 1000,
        "starting_s": (cold_ms["Running"] - cold_ms["Starting"]) / 1000,  # interpreter start-up
        "running_s": (cold_ms["Painted"] - cold_ms["Running"]) / 1000,
        "other_page_s": other_page_ms["Painted"] / 1000,
        "later_ms": median(warm_ms),  # a warm run
    }


def get_size_mb(pattern):
    return sum(file.stat().st_size for file in SITE_DIRECTORY.glob(f"runtime/{pattern}.bin")) / 1e6


def main():
    if not (SITE_DIRECTORY / "runtime").is_dir():
        sys.exit(f"{pyodide_runtime.NOT_DOWNLOADED_MESSAGE} Then run `make site`.")
    visits = []
    with sync_playwright() as playwright, serve_directory(SITE_DIRECTORY) as base_url:
        chromium = find_chromium(playwright) or sys.exit(CHROMIUM_INSTALL_HINT)
        for _ in range(VISIT_COUNT):
            with launch_chromium(playwright, chromium) as browser:
                visits.append(measure_visit(browser.new_page(), base_url))
            print(*(f"{name} {value:.3g}" for name, value in visits[-1].items()), sep="  ")
    sizes = {"download_mb": get_size_mb("*"), "numpy_mb": get_size_mb("numpy*")}
    times = {name: median(visit[name] for visit in visits) for name in visits[0]}
    save_results("run", {"visits": VISIT_COUNT} | sizes | times)


if __name__ == "__main__":
    main()
