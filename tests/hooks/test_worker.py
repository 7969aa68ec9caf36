"""Tests for the pool of worker processes that execute the pages' code."""

import importlib
import math
from contextlib import closing

from docs._hooks.worker import WorkerPool


def test_worker_pool_runs_next_task_after_import_error(tmp_path, monkeypatch):
    module_file = tmp_path / "edited_module.py"
    module_file.write_text("def get_one():\n    return 1\n", encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path)
    function = importlib.import_module("edited_module").get_one
    module_file.write_text("def get_one(", encoding="utf-8")
    with closing(WorkerPool()) as workers:
        assert isinstance(workers.submit(function).exception(), SyntaxError)
        assert workers.submit(math.sqrt, 4).result() == 2
