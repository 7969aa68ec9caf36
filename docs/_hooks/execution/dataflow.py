"""Static analysis of a page's code: which statements an expression depends on."""

import ast
from collections.abc import Iterable, Iterator, Set
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

# Code made only of these nodes assigns or looks up literals, and performs no computation.
LITERAL_NODES = (
    ast.Assign,
    ast.AnnAssign,
    ast.Import,
    ast.ImportFrom,
    ast.alias,
    ast.Constant,
    ast.UAdd,
    ast.USub,
    ast.UnaryOp,
    ast.List,
    ast.Tuple,
    ast.Dict,
    ast.Name,
    ast.Attribute,
    ast.Subscript,
    ast.Slice,
    ast.expr_context,
)


@dataclass(frozen=True, eq=False)
class PythonStatement:
    """A top-level statement of one of a page's Python blocks."""

    node: ast.stmt
    code: str
    block_index: int  # in `Page.python_blocks`
    assigned_names: frozenset[str]
    appended_names: frozenset[str]  # the lists that it appends to or extends
    read_names: frozenset[str]

    @property
    def is_import(self) -> bool:
        return isinstance(self.node, ast.Import | ast.ImportFrom)

    @cached_property
    def is_literal(self) -> bool:
        return contains_only_literals(self.node)

    @cached_property
    def constant_assignment(self) -> tuple[str, str] | None:
        """The target and value of an assignment that reads no name, such as `top_p = 0.9`."""
        if isinstance(self.node, ast.Assign) and not self.read_names:
            return ast.unparse(self.node.targets[0]), ast.unparse(self.node.value)
        return None


def parse_statements(block_sources: Iterable[str]) -> list[PythonStatement]:
    statements: list[PythonStatement] = []
    for block_index, source in enumerate(block_sources):
        with suppress(SyntaxError):  # `run_block` reports syntax errors.
            for node in ast.parse(source).body:
                statements += _split_statement(node, source, block_index)
    return statements


def find_dependencies(names: Set[str], statements: list[PythonStatement]) -> list[PythonStatement]:
    """Return the statements that `names` depend on, directly or transitively, in page order."""
    required_names = set(names)
    while True:
        dependencies = [
            statement
            for statement in statements
            if required_names & statement.assigned_names
            or required_names & statement.appended_names
        ]
        read_names = {name for statement in dependencies for name in statement.read_names}
        if read_names <= required_names:
            return dependencies
        required_names |= read_names


def is_literal(node: ast.AST, dependencies: Iterable[PythonStatement]) -> bool:
    """Return whether `node` gets its value from literals with no call, operator or loop."""
    return contains_only_literals(node) and all(statement.is_literal for statement in dependencies)


def contains_only_literals(tree: ast.AST) -> bool:
    return all(isinstance(node, LITERAL_NODES) for node in ast.walk(tree))


def find_read_names(tree: ast.AST) -> frozenset[str]:
    """Return the names that `tree` loads from the scope that encloses it."""
    outer_nodes: list[ast.AST] = []  # the parts of a nested scope that are evaluated outside it
    local_names: set[str] = set()
    match tree:
        case ast.Name(name, ast.Load()):
            return frozenset([name])
        case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
            outer_nodes = [tree.generators[0].iter]
            local_names.update(*(_find_assigned_names(loop.target) for loop in tree.generators))
        case ast.Lambda() | ast.FunctionDef():
            outer_nodes = [tree.args]  # with the default values
            local_names = _find_local_names(tree)
    names = frozenset[str]().union(*map(find_read_names, ast.iter_child_nodes(tree)))
    return (names - local_names).union(*map(find_read_names, outer_nodes))


def _find_local_names(function: ast.Lambda | ast.FunctionDef) -> set[str]:
    """Return the parameters of `function`, and the non-global variables that it assigns."""
    local_names, global_names = set(), set()
    pending_nodes = list(ast.iter_child_nodes(function))
    while pending_nodes:
        match node := pending_nodes.pop():
            case ast.arg(name) | ast.Name(name, ast.Store()) | ast.FunctionDef(name):
                local_names.add(name)
            case ast.Global(names):
                global_names.update(names)
            case _ if not isinstance(node, ast.comprehension | ast.Lambda):
                pending_nodes += ast.iter_child_nodes(node)
    return local_names - global_names


def _split_statement(node: ast.stmt, source: str, block_index: int) -> Iterator[PythonStatement]:
    """Yield `node` as statements, splitting `a, b = 1, 2` so that each is a separate dependency."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if _is_splittable(targets, values):
            for target, value in zip(targets, values, strict=True):
                assignment = ast.Assign([target], value, lineno=node.lineno)
                yield _make_statement(assignment, ast.unparse(assignment), block_index)
        case _:
            yield _make_statement(node, ast.get_source_segment(source, node) or "", block_index)


def _is_splittable(targets: list[ast.expr], values: list[ast.expr]) -> bool:
    """Return whether assigning `values` one at a time is equivalent, unlike in `a, b = b, a`."""
    assigned_names = {name for target in targets for name in _find_assigned_names(target)}
    return (
        len(targets) == len(values)
        and not any(isinstance(node, ast.Starred) for node in [*targets, *values])
        and not any(assigned_names & find_read_names(value) for value in values)
    )


def _make_statement(node: ast.stmt, code: str, block_index: int) -> PythonStatement:
    return PythonStatement(
        node,
        code,
        block_index,
        assigned_names=frozenset(_find_assigned_names(node)),
        appended_names=frozenset(_find_appended_names(node)),
        read_names=find_read_names(node),
    )


def _find_assigned_names(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name) | ast.ClassDef(name):
            yield name
        case ast.alias(module, alias):
            yield alias or module.partition(".")[0]
        case ast.Name() | ast.Subscript() | ast.Attribute() if isinstance(node.ctx, ast.Store):
            yield from _find_base_name(node)
        case ast.comprehension():
            pass  # A comprehension's variables are local to it.
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _find_assigned_names(child)


def _find_appended_names(tree: ast.AST) -> Iterator[str]:
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(receiver, "append" | "extend")):
                yield from _find_base_name(receiver)


def _find_base_name(node: ast.expr) -> Iterator[str]:
    """Yield the `logits` of `logits[0]`, which is the variable that `logits[0] = 3` modifies."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
