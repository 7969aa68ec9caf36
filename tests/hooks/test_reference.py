"""Tests for the API reference generator, which validates docstrings, examples and translations."""

import re

import griffe
import pytest

from docs._hooks.reference import entries, page

ENTRIES = [entry for module in entries.DOCUMENTED_MODULES for entry in entries.list_entries(module)]
SOFTMAX_ENTRY = next(entry for entry in ENTRIES if entry.name == "decoding.softmax")


def render_reference(lang):
    return "\n".join(page.render_module(module, lang=lang) for module in entries.DOCUMENTED_MODULES)


def make_mutated_entry(old_text, new_text):
    """Return the entry for softmax, with `old_text` replaced by `new_text` in its source."""
    file = SOFTMAX_ENTRY.definition.filepath
    code = file.read_text(encoding="utf-8").replace(old_text, new_text, 1)
    return SOFTMAX_ENTRY._replace(definition=griffe.visit("core", file, code)["softmax"])


def test_reference_keeps_released_anchors_and_has_no_broken_link():
    released_names_by_module = {
        "decoding": "softmax temper keep_top_k keep_top_p distribution stages Stages greedy sample "
        "draw generate",
        "decoding.engines": "Settings Engine ENGINES distribution stages",
        "decoding.plot": "cuts panels temperatures counts spread disagreement powers shares",
        "decoding.formatting": "number percent",
    }
    # The anchor of each level-3 heading.
    anchors = set(re.findall(r"^### .* \{#(\S+)", render_reference("es"), re.MULTILINE))
    assert anchors >= {
        f"{module}.{name}"
        for module, names in released_names_by_module.items()
        for name in names.split()
    }
    # Every link to a fragment has a target, and the pattern matches at least one link.
    assert (
        anchors >= set(re.findall(r"\]\(#(.+?)\)", render_reference("es"))) >= {"decoding.softmax"}
    )


def test_reference_example_prints_its_published_output(capsys):
    # Captures each example's code and the content of the output fence after it.
    examples = re.findall(
        r"\.example \}\n([^`]+)```\n\n```\{ \.text.*\n([^`]+)```", render_reference("en")
    )
    assert len(examples) > 20
    for script, output in examples:
        exec(script, {})
        assert capsys.readouterr().out == output


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_message"),
    [
        ("[0.575,", "[0.675,", r"expected array\(\[0.675, .*actual array\(\[0.575, "),
        (">>> import decoding", ">>> pass", "its example raised NameError"),
    ],
)
def test_wrong_docstring_example_is_reported_at_its_line(old_text, new_text, expected_message):
    lines = SOFTMAX_ENTRY.definition.filepath.read_text(encoding="utf-8").splitlines()
    line_number = next(
        number for number, line in enumerate(lines, 1) if ">>> decoding.softmax" in line
    )
    with pytest.raises(
        ValueError, match=f"sampling.py:{line_number}: decoding.softmax: {expected_message}"
    ):
        entries.run_example(make_mutated_entry(old_text, new_text))


@pytest.mark.parametrize(
    ("old_text", "new_text", "expected_message"),
    [
        ("temperature: The divisor", "tau: The divisor", r"parameters \['logits', 'tau'\] differ"),
        ("Raises:", "Notes:", "no Raises section"),
        ("`temper`,", "`tempre`,", "See Also names tempre, which has no entry"),
        ("Lower reduces entropy", "Less is sharper", "no translation of parameter `temperature`"),
        ("Convert logits", "Change logits", "no translation of this text: «Change logits"),
    ],
)
def test_incomplete_docstring_or_translation_raises(
    old_text, new_text, expected_message, monkeypatch
):
    monkeypatch.setattr(page, "list_entries", lambda _: [make_mutated_entry(old_text, new_text)])
    with pytest.raises(
        ValueError, match=rf"sampling.py:\d+: decoding.softmax: .*{expected_message}"
    ):
        page.render_module("decoding", lang="es")


def test_missing_translations_are_reported_together(monkeypatch):
    monkeypatch.setattr(page, "load_translations", dict)  # Returns no translations.
    with pytest.raises(ValueError, match=r"(?s)`temperature`.*`min_p`.*`rng`"):
        page.render_module("decoding", lang="es")


def test_spanish_yml_has_no_unused_translation():
    # Replace each generated cross-reference link with its label, as in the docstring.
    english_reference = re.sub(r"\[(`.+?`)\]\(#.+?\)", r"\1", render_reference("en"))
    assert [
        passage for passage in page.load_translations() if passage not in english_reference
    ] == []
