"""Mutation tests: each bug injected in `decoding` must fail a value check in a real page.

A mutation wraps public functions, so it does not depend on the library's internals. Each `mutate_*`
function returns a function that takes `monkeypatch` and injects the mutation.
"""

import re
import sys
from inspect import signature

import numpy as np
import pytest

import decoding
from decoding import engines
from docs._hooks.checks import check_page
from docs._hooks.citations import load_citations
from docs._hooks.conversion.converter import convert_page
from docs._hooks.execution.executor import execute_page
from docs._hooks.parser import parse_page
from docs._hooks.paths import ROOT
from tests.hooks.minimal_site import load_settings


def mutate_arguments(*keywords, transform):
    """Return a mutation that applies `transform` to `keywords` in every public function."""

    def inject_mutation(monkeypatch):
        for name in decoding.__all__:
            function = getattr(decoding, name)
            if callable(function) and signature(function).parameters.keys() & keywords:
                monkeypatch.setattr(decoding, name, wrap_function(function))

    def wrap_function(function):
        def call_mutated(*args, **kwargs):
            for keyword in keywords:
                if kwargs.get(keyword):
                    kwargs[keyword] = transform(kwargs[keyword])
            return function(*args, **kwargs)

        return call_mutated

    return inject_mutation


def mutate_function(name, mutant):
    """Return a mutation that replaces `decoding.<name>` with `mutant(original, ...)`."""

    def inject_mutation(monkeypatch):
        original = getattr(decoding, name)
        monkeypatch.setattr(
            decoding, name, lambda *args, **kwargs: mutant(original, *args, **kwargs)
        )

    return inject_mutation


def mutate_engines(**overrides):
    """Return a mutation that sets the fields in `overrides` on every engine preset."""

    def inject_mutation(monkeypatch):
        for name, engine in engines.ENGINES.items():
            monkeypatch.setitem(engines.ENGINES, name, engine._replace(**overrides))

    return inject_mutation


def mutate_sampler_order(engine):
    """Return a mutation that makes `decoding.distribution` use the sampler chain of `engine`."""
    return mutate_function(
        "distribution",
        lambda _, logits, **kwargs: engines.distribution(logits, engine=engine, **kwargs),
    )


def raise_without_hint(softmax, logits, **kwargs):
    """Call `softmax`, but for temperature 0 raise an error that suggests no alternative."""
    if kwargs.get("temperature") == 0:
        raise ValueError("temperature must be positive")
    return softmax(logits, **kwargs)


# For each page name, the mutations that the page must detect, by description. T is the temperature.
MUTATIONS = {
    "temperature-and-truth": {
        "logits multiplied by T": mutate_arguments("temperature", transform=lambda t: 1 / t),
        "T off by a thousandth": mutate_arguments("temperature", transform=lambda t: t + 0.001),
        "2**x instead of exp(x)": mutate_arguments(
            "temperature", transform=lambda t: t / np.log(2)
        ),
        "logits negated": mutate_function(
            "softmax", lambda original, logits, **kwargs: original(np.negative(logits), **kwargs)
        ),
        "logits squared": mutate_function(
            "softmax", lambda original, logits, **kwargs: original(np.square(logits), **kwargs)
        ),
        "no renormalising": mutate_function(
            "keep_top_k", lambda original, probs, k: probs * (original(probs, k=k) > 0)
        ),
        "k off by one": mutate_arguments("k", "top_k", transform=lambda k: k + 1),
        "p read as 1 - p": mutate_arguments("p", "top_p", transform=lambda p: 1 - p),
        "top-p threshold too high": mutate_arguments("p", "top_p", transform=lambda p: p**0.3),
        "top-p before top-k": mutate_sampler_order("mlx-lm"),
        "T after top-p": mutate_sampler_order("llama.cpp"),
        "implicit top-k": mutate_function(
            "softmax", lambda _, logits, **kwargs: decoding.distribution(logits, top_k=3, **kwargs)
        ),
        "draw reversed": mutate_function(
            "draw",
            lambda original, probs, **kwargs: len(probs) - 1 - original(probs[::-1], **kwargs),
        ),
        "greedy takes argmin": mutate_function(
            "greedy", lambda original, logits: original(np.negative(logits))
        ),
        "T = 0 raises without a hint": mutate_function("softmax", raise_without_hint),
    },
    "temperature-limits": {
        "T inverted": mutate_arguments("temperature", transform=lambda t: 1 / t),
        "T halved": mutate_arguments("temperature", transform=lambda t: t / 2),
        "T clamped": mutate_arguments("temperature", transform=lambda t: max(t, 0.01)),
    },
    "engines": {
        "every engine renormalises": mutate_engines(renormalises=True),
        "ties never kept": mutate_engines(keeps_ties=()),
        "temperature always first": mutate_engines(order=engines.Engine().order),
    },
}


@pytest.fixture
def unloaded_analysis_modules(monkeypatch):
    """Unload the docs._analysis modules before and after the test, to clear their caches."""

    def list_analysis_modules():
        # Two modules stay loaded, because the hooks have imported their classes.
        pattern = r"docs\._analysis\.(?!explained|calculator)"
        return [name for name in sys.modules if re.match(pattern, name)]

    package = sys.modules["docs._analysis"]
    for name in list_analysis_modules():
        monkeypatch.delitem(sys.modules, name)
        monkeypatch.delattr(package, name.rpartition(".")[2], raising=False)
    yield
    for name in list_analysis_modules():
        del sys.modules[name]
        vars(package).pop(name.rpartition(".")[2], None)


def find_value_mismatches(page_name):
    """Return the value-mismatch messages of the English page `page_name`.

    Figure blocks are removed first, because they are slow and are tested separately.
    """
    path = f"docs/en/{page_name}.md"
    source = (ROOT / path).read_text(encoding="utf-8")
    page = parse_page(path, re.sub(r"(?ms)^```python[^\n]* figure\n.*?^```$", "", source))
    execution = execute_page(page, load_citations(ROOT)[0], cached_interpreter=None)
    document = convert_page(page, execution, load_settings(), has_run_buttons=False)
    messages = [failure.message for failure in check_page(document, []).failures]
    return [message for message in messages if re.match("(`assert.*)?expected .*, actual", message)]


@pytest.mark.parametrize("page_name", MUTATIONS)
def test_unmutated_library_gives_no_value_mismatch(page_name, unloaded_analysis_modules):
    assert find_value_mismatches(page_name) == []


@pytest.mark.parametrize(
    ("page_name", "mutation_name"), [(page, name) for page in MUTATIONS for name in MUTATIONS[page]]
)
def test_library_mutation_gives_a_value_mismatch(
    page_name, mutation_name, unloaded_analysis_modules, monkeypatch
):
    MUTATIONS[page_name][mutation_name](monkeypatch)
    assert find_value_mismatches(page_name) != []
