"""Worker processes for the page pipeline.

A page's code runs outside the MkDocs process, so that it cannot affect MkDocs, and so that `mkdocs
serve` can reload a changed library by restarting the workers.
"""

import multiprocessing
import os
import pkgutil
import signal
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from docs._hooks.failures import Failure
from docs._hooks.worker_messages import PageRequest, PageResult
lazy from docs._hooks.pipeline import PagePipeline

MAX_WORKER_COUNT = 4  # Each worker imports NumPy and matplotlib, which limits the speedup.


class WorkerPool:
    """Sends a page and its translation to the same worker every time, to reuse its caches."""

    def __init__(self) -> None:
        worker_count = min(MAX_WORKER_COUNT, os.process_cpu_count() or 1)
        self._workers = [_create_worker() for _ in range(worker_count)]
        self._worker_indices: dict[str, int] = {}  # by page name
        self._lock = threading.Lock()

    def process_pages(self, requests: list[PageRequest]) -> list[PageResult]:
        pending_requests = list(requests)
        results: list[PageResult] = []

        def process_pending_requests(worker_index: int) -> None:
            while request := self._pop_request(pending_requests, worker_index):
                results.append(self._process_page(request, worker_index))

        with ThreadPoolExecutor(len(self._workers)) as threads:
            try:
                list(threads.map(process_pending_requests, range(len(self._workers))))
            except KeyboardInterrupt:
                pending_requests.clear()
                self.close()
                raise
        return results

    def submit[T](self, function: Callable[..., T], *args: Any) -> Future[T]:
        """Schedule `function(*args)` in the last worker, which imports `function` itself."""
        # Send the name, not the function: an import error during unpickling would end the worker.
        function_name = f"{function.__module__}:{function.__qualname__}"
        return self._workers[-1].submit(_call_by_name, function_name, *args)

    def close(self) -> None:
        for worker in self._workers:
            worker.kill_workers()

    def _pop_request(
        self, pending_requests: list[PageRequest], worker_index: int
    ) -> PageRequest | None:
        """Pop the first request whose page is assigned to `worker_index`, or is unassigned."""
        with self._lock:
            for index, request in enumerate(pending_requests):
                page_name = PurePosixPath(request.path).stem
                if self._worker_indices.setdefault(page_name, worker_index) == worker_index:
                    return pending_requests.pop(index)
        return None

    def _process_page(self, request: PageRequest, worker_index: int) -> PageResult:
        try:
            return self._workers[worker_index].submit(_process_page_in_worker, request).result()
        except BrokenProcessPool:
            self._workers[worker_index] = _create_worker()
            message = "the worker process terminated while running this page's code"
            return PageResult(request.path, [Failure(request.path, 1, message)])


def _create_worker() -> ProcessPoolExecutor:
    """Return a single-process executor, whose process starts with its first task.

    Unlike "fork", "spawn" inherits no imported module.
    """
    return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _initialise_worker)


def _initialise_worker() -> None:
    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl-C.
    threading.Thread(target=exit_with_parent, daemon=True).start()


def _call_by_name(function_name: str, *args: Any) -> Any:
    return pkgutil.resolve_name(function_name)(*args)


@cache
def _get_pipeline() -> PagePipeline:
    return PagePipeline()


def _process_page_in_worker(request: PageRequest) -> PageResult:
    try:
        return _get_pipeline().process_page(request)
    except Exception as error:  # Typically an import error while the library is being edited.
        details = "".join(traceback.format_exception(error, limit=-1, chain=False)[1:]).strip()
        return PageResult(request.path, [Failure(request.path, 1, f"the build raised: {details}")])
