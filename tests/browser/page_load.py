"""Measures the transfer size and layout shift of a first visit to a page."""

import gzip
import time
from urllib.parse import urlsplit

ARTICLE_PATHS = ["temperature-and-truth/", "temperature-limits/"]
BUDGETED_PAGE_PATHS = ["", *ARTICLE_PATHS, "doubt/", "temperature-zero/", "settings/", "notebook/"]
MAX_PAGE_KB = 93  # Half the size of a page of mkdocs-jupyter in its default configuration.

OBSERVE_LAYOUT_SHIFT_JS = """
window.layoutShift = 0;
new PerformanceObserver((list) => {
  for (const entry of list.getEntries()) layoutShift += entry.value;
}).observe({ type: "layout-shift", buffered: true });
"""
SCROLL_AND_PAINT_JS = """(top) => {
  scrollTo(0, top);
  return new Promise(requestAnimationFrame);
}"""


def measure_first_visit(page, site_directory, base_url, path):
    """Scroll `path` to its end. Return the gzipped kB loaded, and the layout shift."""
    requested_urls = set()
    page.context.on("request", lambda request: requested_urls.add(request.url))
    page.add_init_script(OBSERVE_LAYOUT_SHIFT_JS)
    # Scripts arrive after the first paint, as they do on a real connection. Style sheets are not
    # delayed, because that would also delay the paint, and scripts would then cause no shift.
    page.route("**/{main,site}.js", _delay_request)
    page.goto(base_url + path, wait_until="networkidle")
    for top in range(0, page.evaluate("document.body.scrollHeight"), 700):
        page.evaluate(SCROLL_AND_PAINT_JS, top)
    site_urls = [url.removeprefix(base_url) for url in requested_urls if url.startswith(base_url)]
    size_bytes = sum(_get_gzipped_size(site_directory / urlsplit(url).path) for url in site_urls)
    return size_bytes / 1000, page.evaluate("layoutShift")


def _delay_request(route):
    time.sleep(0.2)
    route.continue_()


def _get_gzipped_size(path):
    file = path / "index.html" if path.is_dir() else path
    return len(gzip.compress(file.read_bytes(), compresslevel=6))
