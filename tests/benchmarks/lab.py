"""Measures the repaint time of the lab (the interactive sampling page) while a slider is dragged.

Run `make site` first. A slider move is timed from its input event until the browser's main thread
has finished the frame: script, style, layout and paint. Rasterising runs on other threads and is
not counted.
"""

import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

from tests.benchmarks.results import save_results
from tests.browser.harness import (
    CHROMIUM_INSTALL_HINT,
    find_chromium,
    launch_chromium,
    serve_directory,
)

SITE_DIRECTORY = Path(__file__).parents[2] / "site"
FRAME_BUDGET_MS = 16
MOVE_COUNT = 60
THOUSAND_LOGITS = ",".join(map(str, np.random.default_rng(0).normal(size=1000).round(3)))
# In these result keys, "scores" are logits.
QUERY_BY_CASE = {
    "four_scores": "t=1",
    "thousand_scores": f"logits={THOUSAND_LOGITS}&n=10000&p=0.9&true=0",
    "real_prompt": "prompt=australia-es&p=0.9",
}

# Returns the milliseconds of each move, and those from the last move until rendering is complete.
DRAG_SLIDER_SCRIPT = """async (slider, moveCount) => {
  const moveTimes = [], initialValue = slider.value;
  const fireEvent = (type) => slider.dispatchEvent(new Event(type, { bubbles: true }));
  const moveSlider = (value) => ((slider.value = value), fireEvent("input"));
  // A task posted from an animation frame runs once that frame has been painted.
  const waitForPaint = () => scheduler.postTask(() => {}, { priority: "user-blocking" });
  async function waitForRender() {
    do await new Promise(requestAnimationFrame);
    while (document.querySelector(".lab [aria-busy]"));
    await waitForPaint();
  }
  await waitForRender();
  fireEvent("mousedown");
  let startTime;
  while (moveTimes.length < moveCount) {
    await new Promise(requestAnimationFrame);
    startTime = performance.now();
    moveSlider((slider.valueAsNumber + 1) % (Number(slider.max) + 1));
    await waitForPaint();
    moveTimes.push(performance.now() - startTime);
  }
  await waitForRender();
  const finalRenderTime = performance.now() - startTime;
  moveSlider(initialValue);
  fireEvent("mouseup");
  return [moveTimes, finalRenderTime];
}"""


def measure_drags(page, url):
    page.goto(url, wait_until="networkidle")
    page.wait_for_selector(".widget-root")
    # Fit the viewport to the entire lab, because rendering is debounced outside the viewport.
    bottom = page.locator(".widget-root").evaluate("(node) => node.getBoundingClientRect().bottom")
    page.set_viewport_size({"width": 1280, "height": round(bottom)})
    sliders = page.locator(".widget-cards").get_by_role("slider").all()
    cdp_session = page.context.new_cdp_session(page)
    cdp_session.send("Performance.enable", {"timeDomain": "threadTicks"})
    move_times_by_slider, final_render_times_ms = zip(
        *(slider.evaluate(DRAG_SLIDER_SCRIPT, MOVE_COUNT) for slider in sliders), strict=True
    )
    metrics = {
        metric["name"]: metric["value"]
        for metric in cdp_session.send("Performance.getMetrics")["metrics"]
    }
    times_ms = np.concatenate(move_times_by_slider)
    return {
        "median_ms": float(np.median(times_ms)),
        "p95_ms": float(np.percentile(times_ms, 95)),
        "worst_ms": float(times_ms.max()),
        "moves": len(times_ms),
        "over_budget": int((times_ms > FRAME_BUDGET_MS).sum()),
        "share_within_budget": float((times_ms <= FRAME_BUDGET_MS).mean()),  # a fraction of moves
        # CPU time of the main thread per move, which is less sensitive to system load.
        "cpu_ms": 1000 * metrics["TaskDuration"] / len(times_ms),
        # Time from the last move until the debounced charts below the sliders are painted.
        "catch_up_ms": max(final_render_times_ms),
    }


def main():
    if not (SITE_DIRECTORY / "lab").is_dir():
        sys.exit("There is no built site. Run `make site` first.")
    with sync_playwright() as playwright, serve_directory(SITE_DIRECTORY) as url:
        browser = launch_chromium(
            playwright, find_chromium(playwright) or sys.exit(CHROMIUM_INSTALL_HINT)
        )
        results = {"chromium": browser.version, "budget_ms": FRAME_BUDGET_MS}
        for name, query in QUERY_BY_CASE.items():
            with browser.new_page() as page:
                results[name] = measure_drags(page, f"{url}en/lab/?{query}")
            print(name, *(f"{key} {value:.3g}" for key, value in results[name].items()), sep="  ")
    save_results("lab", results)


if __name__ == "__main__":
    main()
