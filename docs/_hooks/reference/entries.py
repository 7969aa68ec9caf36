"""Lists the library's public names, and validates each one's docstring and example."""

import doctest
import inspect
import pkgutil
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import griffe

from docs._hooks.paths import ROOT

DOCUMENTED_MODULES = [
    "decoding",
    "decoding.engines",
    "decoding.plot",
    "decoding.formatting",
    "decoding.protocol",
]


class Entry(NamedTuple):
    """A public name, such as `decoding.softmax`, and its definition as a griffe object."""

    name: str
    definition: Any

    @property
    def file(self) -> str:
        return Path(self.definition.filepath).relative_to(ROOT).as_posix()

    @property
    def sections(self) -> list[Any]:
        """The parsed sections of the docstring: text, Args, Returns and so on."""
        if self.definition.docstring is None:
            return []
        return list(self.definition.docstring.parse("google", warnings=False))

    @property
    def parameters(self) -> list[inspect.Parameter]:
        if self.definition.is_attribute:
            return []
        signature = inspect.signature(pkgutil.resolve_name(self.name))
        return list(signature.parameters.values())

    def make_error(self, message: str, line: int | None = None) -> ValueError:
        return ValueError(f"{self.file}:{line or self.definition.lineno}: {self.name}: {message}")


@cache
def load_library() -> Any:
    return griffe.load("decoding", search_paths=[ROOT], allow_inspection=False)


def list_entries(module: str) -> list[Entry]:
    """Return the names in a module's `__all__`, in that order. Submodules are omitted."""
    loaded_module = load_library().modules_collection[module]
    entries = []
    for name in loaded_module.exports:
        member = loaded_module[str(name)]
        if not member.is_module:
            definition = member.final_target if member.is_alias else member
            entries.append(Entry(member.path, definition))
    return entries


def validate_docstring(entry: Entry) -> None:
    """Raise ValueError if the docstring lacks a section or does not match the signature."""
    sections = {section.kind.value: section.value for section in entry.sections}
    required_sections = ["examples"]
    if entry.definition.is_function:
        required_sections += ["yields" if "yields" in sections else "returns", "raises"]
    for kind in required_sections:
        if kind not in sections:
            raise entry.make_error(f"its docstring has no {kind.title()} section")

    documented_arguments = sections.get("parameters") or sections.get("attributes") or []
    documented_names = [argument.name for argument in documented_arguments]
    parameter_names = [parameter.name for parameter in entry.parameters]
    if documented_names != parameter_names:
        message = f"the documented parameters {documented_names}"
        raise entry.make_error(f"{message} differ from the signature's {parameter_names}")


@cache
def run_example(entry: Entry) -> tuple[str, str]:
    """Run the docstring's doctest, and return it as a standalone script with that script's stdout.

    The doctest runs in an empty namespace, so it must include its imports.
    """
    docstring = entry.definition.docstring
    namespace: dict[str, Any] = {}
    script = stdout = ""
    for example in doctest.DocTestParser().get_examples(docstring.value):
        line = docstring.lineno + example.lineno
        code = example.source.strip()
        try:
            if not example.want:
                exec(code, namespace)
                script += f"{code}\n"
                continue
            # The brackets make `a, b` evaluate to the argument list of `print(a, b)`.
            values = eval(f"[{code}]", namespace)
        except Exception as error:
            raise entry.make_error(f"its example raised {error!r}", line) from error

        actual = repr(values[0] if len(values) == 1 else tuple(values))
        if example.want.split() != actual.split():
            raise entry.make_error(f"expected {example.want.strip()}, actual {actual}", line)
        script += f"print({code})\n"
        stdout += " ".join(map(str, values)) + "\n"
    return script, stdout
