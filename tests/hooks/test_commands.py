"""Tests that pytest, `mkdocs build` and `python -m docs._hooks` each fail on a wrong claim.

A claim, written `[text]{expression}`, is a value or assertion in prose that is verified against a
Python expression. An unverified number is a number in prose that has no expression. The tests
modify a temporary copy of the project.
"""

import re

import pytest

from docs._hooks.__main__ import find_page_paths
from docs._hooks.paths import ROOT
from tests.support import oracle

PAGE = """---
description: a
---
# Softmax

```python
import decoding

logits = [2, 1, 0.5, 0.1]
probs = decoding.softmax(logits)
low_t_probs = decoding.softmax(logits, temperature=0.5)
top_two_probs = decoding.distribution(logits, top_k=2)
print("leaked output")
```

```text output
leaked output
```

```python continuation
assert round(100 * probs[0], 1) == 57.5
```

```python continuation
unused = 1
```

It gets [57.5%]{probs[0]}, then
[82.8%]{low_t_probs[0]}, and then
[73.1%]{top_two_probs[0]}.

The last logit is [5.0%]{logits[3] / logits[0]} of the first.

| a | b | c |
|---|---|---|
| 57.5% | 82.8% | 73.1% |

Table: {[(probs[0], low_t_probs[0], top_two_probs[0])]}
"""
SPANISH_PATH, ENGLISH_PATH = PAGE_PATHS = ["docs/es/index.md", "docs/en/index.md"]
PYTEST_COMMAND = ("pytest", "-q", "-p", "no:xdist", "-p", "no:cacheprovider", "-rN")
# Appended to decoding/processors.py, it adds 0.1 to every temperature.
TEMPERATURE_MUTATION = """
original = apply_temperature
apply_temperature = lambda candidates, temperature: original(candidates, temperature + 0.1)
"""


@pytest.fixture
def project(checkout):
    checkout.delete_pages()
    # The Spanish page has "57,5 %" for "57.5%".
    (checkout.root / SPANISH_PATH).write_text(re.sub(r"\.(\d)%", r",\1 %", PAGE), encoding="utf-8")
    (checkout.root / ENGLISH_PATH).write_text(PAGE, encoding="utf-8")
    return checkout


def test_library_mutation_and_wrong_page_value_fail_pytest_and_build(project):
    with (project.root / "decoding/processors.py").open("a", encoding="utf-8") as library_file:
        library_file.write(TEMPERATURE_MUTATION)
    (project.root / "README.md").write_text("# Title\n\nIt weighs 19 KB.\n", encoding="utf-8")
    line_number = project.replace_text(ENGLISH_PATH, "[5.0%]", "[6.0%]")
    project.replace_text(SPANISH_PATH, "[5,0 %]", "[6,0 %]")
    expected_failures = [
        "README.md:3: unverified number «19»",
        f"{ENGLISH_PATH}:{line_number}: expected 6.0%, actual 5.0%",
        f"{SPANISH_PATH}:{line_number}: expected 6,0 %, actual 5,0\N{NO-BREAK SPACE}%",
        f"{ENGLISH_PATH}:21: `assert round(100 * probs[0], 1) == 57.5` failed",
    ]
    # The percentages that depend on the library, with their parameters after the mutation.
    for expected, temperature, top_k in [(57.5, 1.1, None), (82.8, 0.6, None), (73.1, 1.1, 2)]:
        actual = round(
            100 * oracle.compute_distribution([2, 1, 0.5, 0.1], temperature, top_k)[0], 1
        )
        expected_failures += [
            f"{ENGLISH_PATH}:{line_number}: expected {expected}%, actual {actual}%"
            for line_number, line in enumerate(PAGE.splitlines(), 1)
            if f"{expected}%" in line
        ]

    # PYTHONOPTIMIZE removes assert statements, so the checks must not depend on them.
    build = project.run_module("mkdocs", "build", "-q", PYTHONOPTIMIZE="1")
    test_paths = "docs/en", SPANISH_PATH, "README.md"
    pytest_run = project.run_module(*PYTEST_COMMAND, *test_paths, PYTHONOPTIMIZE="1")
    for process in (build, pytest_run):
        assert process.returncode == 1
        assert [failure for failure in expected_failures if failure not in process.stdout] == []
    assert not (project.root / "site").exists()
    assert "`make accept` fixes" in build.stdout
    # The failed tests are the claims of each file, and the block with an assert in each page.
    assert "5 failed, 4 passed" in pytest_run.stdout
    assert "leaked output" not in pytest_run.stdout


def test_check_command_reports_failures_in_the_given_paths(project, tmp_path):
    # This is `extra.example_page` in mkdocs.yml, whose failures are reported first.
    example_page_path = "docs/es/temperature-and-truth.md"
    unverified_lines = "\n\n".join(f"It gets {value}.5% <b>here</b>." for value in range(12))
    example_page = f"---\ndescription: a\n---\n{unverified_lines}"
    (project.root / example_page_path).write_text(example_page, encoding="utf-8")
    project.replace_text("README.md", "\n", "\n\nIt has 9 steps.\n")
    # The worker that exits is replaced, and then checks the page's translation.
    project.replace_text(ENGLISH_PATH, "unused = 1", "import os\nos._exit(0)")
    project.replace_text(SPANISH_PATH, "[82,8 %]", "[83,8 %]")
    summary_file = tmp_path / "summary.md"

    result = project.run_module(
        "docs._hooks", "docs/es", ENGLISH_PATH, GITHUB_STEP_SUMMARY=str(summary_file)
    )

    assert result.returncode == 1
    assert "README.md" not in result.stdout
    assert f"{ENGLISH_PATH}:1: the worker process terminated" in result.stdout
    assert "expected 83,8 %, actual 82,8" in result.stdout
    # GitHub Actions shows at most 10 error annotations for a step.
    assert re.findall("::error file=(.*?),", result.stdout) == [example_page_path] * 10
    assert f"::error file={example_page_path},line=4::unverified number «0.5%25»" in result.stdout
    for value in range(12):
        failure = f"{example_page_path}:{4 + 2 * value}: unverified number «{value}.5%»"
        assert failure in result.stdout
        assert failure in summary_file.read_text(encoding="utf-8")


def test_check_command_rejects_a_path_with_no_page():
    with pytest.raises(ValueError, match="no page at"):
        find_page_paths(ROOT / "docs/en/missing.md")
