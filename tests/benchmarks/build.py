"""Times a cold build and `make check`, and measures the build's peak memory."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter, sleep

import psutil

from docs._hooks.parser import parse_page
from tests.benchmarks.results import save_results
from tests.support.checkout import ROOT, Checkout

ROUND_COUNT = 3
MEMORY_POLL_INTERVAL_SECONDS = 0.1


def copy_project(root):
    """Copy the project to `root`, with the Pyodide runtime. Return its `Checkout` and its pages."""
    checkout = Checkout(root)
    (root / "node_modules").symlink_to(ROOT / "node_modules")
    # The pages quote benchmark results. Update those values, or newer results would fail the build.
    checkout.run_module("docs._hooks", "--accept")
    paths = [file.relative_to(root).as_posix() for file in sorted(root.glob("docs/e[ns]/*.md"))]
    return checkout, [parse_page(path, (root / path).read_text("utf-8")) for path in paths]


def measure_memory_mb(root_process):
    """Return the resident memory of `root_process` and all its descendants."""
    processes = [root_process, *root_process.children(recursive=True)]
    usages = [process.as_dict(["memory_info"])["memory_info"] for process in processes]
    return sum(usage.rss for usage in usages if usage) / 1e6


def time_module(root, *args):
    """Return the seconds that `python -m *args` takes in `root`."""
    start = perf_counter()
    subprocess.run([sys.executable, "-m", *args], cwd=root, check=True, capture_output=True)
    return perf_counter() - start


def measure_peak_build_memory_mb(root):
    process = psutil.Popen([sys.executable, "-m", "mkdocs", "build", "--quiet"], cwd=root)
    peak_mb = 0
    while process.poll() is None:
        try:
            peak_mb = max(peak_mb, measure_memory_mb(process))
        except psutil.NoSuchProcess:  # A child exited during the measurement.
            continue
        sleep(MEMORY_POLL_INTERVAL_SECONDS)
    return peak_mb


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as directory:
        root = copy_project(Path(directory, "site"))[0].root
        peak_mb = measure_peak_build_memory_mb(root)  # This also fills the bytecode cache.
        cold_seconds = median(time_module(root, "mkdocs", "build") for _ in range(ROUND_COUNT))
        check_seconds = median(time_module(root, "docs._hooks") for _ in range(ROUND_COUNT))
    results = {"cold": cold_seconds, "check": check_seconds, "peak_memory_mb": peak_mb}
    save_results("build", results)
    print(results)


if __name__ == "__main__":
    main()
