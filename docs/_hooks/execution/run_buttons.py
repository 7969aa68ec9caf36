"""Determines which code blocks get a Run button, which runs the block in the browser.

The browser has only the standard library, NumPy and this project's library.
"""

import ast
import builtins
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache

from docs._hooks.execution.dataflow import parse_statements
from docs._hooks.paths import ROOT

BROWSER_PACKAGES = {*sys.stdlib_module_names, "numpy"}
LIBRARY_PACKAGE = "decoding"


def find_runnable_blocks(block_sources: list[str]) -> list[bool]:
    """Return whether each block can run, after the runnable blocks that precede it."""
    available_names = set(vars(builtins))
    runnable_flags = []
    for source in block_sources:
        statements = parse_statements([source])
        nodes = [node for statement in statements for node in ast.walk(statement.node)]
        local_names = {
            node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store
        }
        local_names.update(
            node.name for node in nodes if isinstance(node, ast.ExceptHandler) and node.name
        )
        local_names.update(*(statement.assigned_names for statement in statements))
        is_runnable = all(
            statement.read_names <= available_names | local_names for statement in statements
        ) and all(map(_is_importable, _find_imported_modules(nodes)))
        if is_runnable:
            available_names |= local_names
        runnable_flags.append(is_runnable)
    return runnable_flags


def _is_importable(module: str) -> bool:
    """Return whether `module`, and all that it imports at load time, exist in the browser."""
    pending_modules, visited_modules = [module], set()
    while pending_modules:
        module_name = pending_modules.pop()
        package = module_name.partition(".")[0]
        if package == LIBRARY_PACKAGE and module_name not in visited_modules:
            visited_modules.add(module_name)
            pending_modules += _get_load_time_imports(module_name)
        elif package != LIBRARY_PACKAGE and package not in BROWSER_PACKAGES:
            return False
    return True


@cache
def _get_load_time_imports(module: str) -> list[str]:
    """Return the parent package and the top-level imports of one of the library's modules."""
    parent = module.rpartition(".")[0] or LIBRARY_PACKAGE
    path = ROOT.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    with suppress(FileNotFoundError, SyntaxError):  # `module` may name a function of its parent.
        nodes = ast.parse(file.read_bytes()).body
        eager_nodes = [node for node in nodes if not getattr(node, "is_lazy", False)]
        return [parent, *_find_imported_modules(eager_nodes)]
    return [parent]


def _find_imported_modules(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        match node:
            case ast.Import(aliases):
                yield from (alias.name for alias in aliases)
            case ast.ImportFrom(module, aliases):
                yield from (f"{module}.{alias.name}" for alias in aliases)
