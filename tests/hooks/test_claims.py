"""Tests for the checks of claims, tables, code blocks and formulas, each on a minimal page.

A claim, written `[text]{expression}`, is a value or assertion in prose that is verified against a
Python expression. Its kind is "input" (a literal in the page's code), "result" (a computed value),
"statement" (a boolean), or "measured" (a benchmark result, `@bench`). A `Table: {expression}`
paragraph supplies the values of the preceding table. An unverified number is a number in prose that
has no expression.

Every `minimal_site` page starts with a block that defines `logits = [2, 1, 0.5, 0.1]`, `t = 1` and
their softmax, `probs` (57.5%, 21.1%, 12.8%, 8.6%).
"""

from dataclasses import replace

import pytest

from tests.hooks.minimal_site import (
    BODY_START_LINE_NUMBER,
    ENGLISH_PATH,
    PAGE_NAME,
    PAGE_PATHS,
    PAGE_TEMPLATE,
    SPANISH_PATH,
    make_block,
)

TABLE = "| Token | Logit | Probability |\n|---|--:|--:|\n| A | 2 | 57.5% |\n| B | 1 | 21.1% |\n\n"
TABLE_WITH_EXPRESSION = TABLE + "Table: {zip(logits[:2], probs)}"


def get_claim_kinds(minimal_site):
    return [record["kind"] for record in minimal_site.get_valid_page().claim_records]


@pytest.mark.parametrize(
    ("text", "expected_kinds"),
    [
        # A literal, or an item of one, is an input. The value of a call or operator is a result.
        ("[57.5%]{probs[0]} at $T = [1]{t}$", ["result", "input"]),
        ("[`1`]{t}, [`2,1,0.5,0.1`]{logits}", ["input", "input"]),
        ("[57.5%, 21.1%]{probs[:2]}", ["result"]),
        ("[0.5]{logits[2]}", ["input"]),
        (make_block("z = np.full(12, 1).sum()") + "[12]{z}", ["result"]),
        (make_block("x = sum([0.6, 0.043])") + "[64.3%]{x}", ["result"]),
        ("[57.5%]{np.array([probs])[:, 0][0]}", ["result"]),
        ("[6]{len('banana')}", ["result"]),
        ("[272%]{probs[0] / probs[1]} or [−63%]{probs[1] / probs[0] - 1}", ["result"] * 2),
        ("[0.5]{logits[1] - logits[2]}", ["result"]),
        (make_block("s = {'a': 250}\nu = s['a'] * t") + "[250]{s['a']}", ["input"]),
        (make_block("s = dict(a=250, b=probs.max())") + "[57%]{s['b']}", ["result"]),
        # A boolean is a statement, even if an operand overflows a float.
        (make_block("import math") + "[many]{math.factorial(200) > len(probs)}", ["statement"]),
        # A literal that is used only in a slice or a comparison.
        (
            make_block("k, min_p = 2, 0.2\nv = probs[:k]\nw = probs > min_p")
            + "[2]{k}; [0.2]{min_p}",
            ["input"] * 2,
        ),
        # Statements in words, with and without a number.
        ("[twice B's]{probs[0] > 2 * probs[1]}", ["statement"]),
        ("[the last one is least]{probs.argmin() == 3}", ["statement"]),
        ("[it wins with over 50%]{probs[0] > 0.5}", ["statement"]),
        # An imported constant.
        (
            make_block("from decoding._validation import MAX_DRAWS") + "[`10**8`]{MAX_DRAWS}",
            ["input"],
        ),
        # Each table cell is a separate claim.
        (TABLE_WITH_EXPRESSION, ["input", "result"] * 2),
        (
            "| a | b |\n|---|---|\n| c | 1.5 |\n| d | 2.5 |\n\nTable: {rows @bench}",
            ["measured"] * 2,
        ),
    ],
)
def test_claim_kind_is_inferred_from_expression(minimal_site, text, expected_kinds):
    assert get_claim_kinds(minimal_site.write_page(text)) == expected_kinds


def test_number_in_words_is_compared_with_its_value(minimal_site):
    assert get_claim_kinds(
        minimal_site.write_page("[Four]{len(probs)}", "[Cuatro]{len(probs)}")
    ) == ["result"]
    english_failure, spanish_failure = minimal_site.write_page(
        "[six]{len(probs)}", "[Seis]{len(probs)}"
    ).collect_failures()
    assert "expected six, actual four" in english_failure.message
    assert "expected Seis, actual Cuatro" in spanish_failure.message


@pytest.mark.parametrize(
    ("english", "spanish"),
    [
        ("[9 settings]{len(probs) == 4}", "[9 ajustes]{len(probs) == 4}"),
        ("[fifty times]{len(probs) == 4}", "[cincuenta veces]{len(probs) == 4}"),
        ("[One]{len(probs) == 4}", "[Uno]{len(probs) == 4}"),
        ("[four of six]{len(probs) == 4}", "[cuatro de seis]{len(probs) == 4}"),
        ("[four lead]{sum(probs > 0.5) == 1}", "[cuatro van delante]{sum(probs > 0.5) == 1}"),
        ("[over 60%]{probs[0] > 0.5}", "[más del 60 %]{probs[0] > 0.5}"),
        ("[all five]{np.all(probs)}", "[las cinco]{np.all(probs)}"),
    ],
)
def test_boolean_claim_fails_when_expression_omits_its_number(minimal_site, english, spanish):
    assert minimal_site.write_page(english, spanish).assert_failure(
        "inside a boolean claim, actual"
    )


def test_boolean_claim_numbers_are_checked_in_each_language(minimal_site):
    (failure,) = minimal_site.write_page(
        "[four]{len(probs) == 4}", "[cincuenta]{len(probs) == 4}"
    ).collect_failures()
    assert (failure.path, failure.line) == (SPANISH_PATH, BODY_START_LINE_NUMBER)
    assert "expected «cincuenta» inside a boolean claim, actual 4" in failure.message


@pytest.mark.parametrize(
    "code",
    [
        "values = [0.643]",
        "values = {0: 0.643}",
        "literal = 0.643\nvalues = [literal]",
        "values, other = [0.643], probs.max()",
    ],
)
def test_unused_literal_is_rejected(minimal_site, code):
    assert minimal_site.write_page(
        make_block(code, "hidden") + "[64.3%]{values[0]}"
    ).assert_failure("is a literal")


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        # The text does not match the value.
        ("[57.6%]{probs[0]}", "expected 57.6%, actual 57.5%"),
        ("[57.5%, 21.1%]{probs}", "actual 57.5%, 21.1%, 12.8"),
        ("[1e-3]{t / 1000}", "scientific notation in a code span"),
        ("$T = [2]{t}$", "expected 2, actual 1"),
        ("[`2`]{t}", "expected `2`, actual `1`"),
        (
            make_block("cities = 'New York;Lima'.split(';')") + "[`'NewYork','Lima'`]{cities}",
            "actual `'New York','Lima'`",
        ),
        ("[`2`]{logits[:1]}", "expected `2`, actual `[2]`"),
        (make_block("u = 1.4\nv = probs * u") + "[1]{u}", "expected 1, actual 1.4"),
        # The expression is a constant.
        ("[64.3%]{0.643}", "uses nothing that this page's code defines"),
        ("[64.3%]{643 / 1000}", "uses nothing that this page's code defines"),
        (TABLE + "Table: {zip(logits[:2], [0.575, 0.211])}", "uses nothing that this page"),
        # A table's dictionary key has an unsupported type.
        (
            make_block("import enum\nd = {enum.Enum('E', 'a').a: [t]}") + TABLE + "Table: {d}",
            "not <E.a",
        ),
        # A claim inside a code span.
        *((text, "between backticks") for text in ("`top_k=[7]{t}`", "`[99%]{probs[0]}`")),
        # A constant statement, and a false one.
        ("[true]{True}", "uses nothing that this page's code defines"),
        ("[B wins]{probs.argmax() == 1}", "actual False"),
        # The expression raises an exception, or its value is not a finite number.
        ("[1]{prob[0]}", "NameError"),
        ("[1]{}", "SyntaxError"),
        ("[1]{logits.copy().sort()}", "actual None"),
        (make_block("def share():\n    pass") + "[1]{share}", "not <function share"),
        ("[1]{probs[0] * float('nan')}", "not a finite number"),
        # A space separates the text from the expression.
        ("[it wins] {t == t}", "unparsed «{»"),
        # A variable that a claim uses is reassigned or mutated.
        ("[1]{t}\n\n" + make_block("t = 1"), "rebinds it"),
        (make_block("for u in (1, 2):\n    v = u") + "[2]{u}", "rebinds it"),
        ("[57.5%]{probs[0]}\n\n" + make_block("probs.sort()"), "changes on this page"),
        # Tables.
        (TABLE_WITH_EXPRESSION.replace("21.1", "21.2"), "expected 21.2%, actual 21.1% (`probs[1]`"),
        (TABLE_WITH_EXPRESSION.replace("[:2]", ""), "expected 2 rows, actual 4"),
        (TABLE_WITH_EXPRESSION.replace("| 2 |", "| 2 or 3 |"), "expected «2 or 3»"),
        (TABLE + "Table: {zip(probs[:2])}", "unverified number «2»"),
        (TABLE + "Table: {zip('ac'.upper(), logits, probs)}", "expected B, actual C"),
        (make_block("rows = zip(logits[:2], probs)") + TABLE + "Table: {rows}", "make it a list"),
        (TABLE + "Table: {probs[:2]}", "this table cannot be checked"),
        ("Table: {probs}", "unparsed «Table:»"),
        # Failed asserts.
        (make_block("assert round(100 * probs[0], 1) == 57.6"), "expected 57.6, actual 57.5"),
        (make_block("assert 0 < probs[0] < 0.5 < 1"), "expected 0.5, actual 0.57"),
        (make_block("assert logits.pop() == 0.2"), "expected 0.2, actual 0.1"),
        (make_block("assert not t, 'nonzero'"), "`assert not t` failed (nonzero)"),
        # A `data-input` attribute names an undefined variable.
        ('Try <span data-input="nothing">it</span>.', "`nothing` raised NameError"),
        # An array is used as a boolean.
        (make_block("assert probs > 0.9"), "truth value of an array"),
        (make_block("assert probs.round(2) == [0.1] * 4"), "truth value of an array"),
        ("[all stay]{probs > 0}", "not a finite number"),
        # A statement contains a number that is not verified.
        ("[A beats 4 tokens]{probs[0] > 0.5}", "expected «4» inside a boolean claim"),
        ("[it leads with $p > 0.3$]{probs[0] > 0.3}", "unverified number «p > 0.3»"),
        # A block raises an exception.
        (make_block("1 / 0"), "ZeroDivisionError"),
        (make_block("raise SystemExit(0)"), "SystemExit"),
        (make_block("t = ="), "SyntaxError"),
        # A block's output is missing or incorrect.
        (make_block("probs"), "print it"),
        (make_block("print(t)"), "add a `text output` fence"),
        (make_block("print(t)") + "```text output\n2\n```", "expected '2"),
        ("```sh\nls\n```\n\n```text output\n2\n```", "must be a Python block"),
        # Incomplete figures.
        (make_block("pass", "figure") + "Caption: a\n\nAlt: b", "make its last line `fig`"),
        (make_block("pass", "figure"), "followed by a `Caption:`"),
        # Fence syntax and options.
        (make_block("pass", "notest"), "unknown option 'notest'"),
        ("```python\npass\n```", "needs the option `continuation`"),
        ("```pyton\npass\n```", "fence language 'pyton'"),
        ("```\npass\n```", "fence language ''"),
        ("```python continuation\npass", "never closed"),
        ("~~~python continuation\n1 / 0\n~~~", "ZeroDivisionError"),
        # A figure block ends in `plt.show()`.
        (
            make_block("import matplotlib.pyplot as plt\nplt.plot(probs)\nplt.show()", "figure"),
            "make its last line `fig`",
        ),
        # The expression has a side effect, or depends on a reassigned global.
        (make_block("rng = np.random.default_rng(0)") + "[0.6]{rng.random()}", "is a stateful"),
        (make_block("def f():\n    return logits.pop()") + "[0.1]{f()}", "modifies `logits`"),
        (
            make_block("rng = np.random.default_rng(0)\ndef f():\n    return rng.random()")
            + "[0.6]{f()}",
            "is a stateful",
        ),
        ("[0.1]{logits.pop()}", "modifies `logits`"),
        ("`[0.1]{logits.pop()}` gives [0.1]{logits.pop()}", "modifies `logits`"),
        (
            make_block("u = 1\ndef f():\n    return u") + make_block("u = 2") + "[2]{f()}",
            "from 1 to 2",
        ),
        # Misplaced or reserved syntax.
        ("[0.57 bits]{probs[0]}", "outside the square brackets"),
        (TABLE + "Tabla: {probs}", "write `Table:`"),
        ("Caption: Nothing.", "unparsed «Caption:»"),
        ("A \U000f0041 character", "private-use character"),
        # Indented code.
        ("!!! note\n    ```python continuation\n    pass\n    ```", "would not be run"),
        ("- a\n\n    ```python continuation\n    pass\n    ```", "would not be run"),
        ("Text\n\n    print(t)", "would not be run"),
        # A heading's anchor is missing or duplicated.
        ("## No anchor", "needs an anchor"),
        ("## Again {#one}", "needs an anchor"),
        # LaTeX that is invalid, or that browsers cannot render as MathML.
        (r"$\tau is never closed", r"unparsed «\tau»"),
        (r"$\sofmax(z)$", r"\sofmax is not a known command"),
        (r"$\arg\max z$", "rendered incorrectly"),
        (r"$$\begin{aligned} a &= b \end{aligned}$$", "rendered incorrectly"),
        (r"$\frac{a}{b$", "braces"),
        (r"$\boldsymbol{z}$", "outside MathML Core"),
        (r"$\boxed{z}$", "outside MathML Core"),
        (r"$$\begin{cases} a & b \\ c & d \end{cases}$$", "outside MathML Core"),
    ],
)
def test_page_error_is_reported_with_its_cause(minimal_site, text, expected_message):
    failures = [
        failure
        for failure in minimal_site.write_page(text).collect_failures()
        if failure.path == ENGLISH_PATH
    ]
    assert any(
        expected_message in failure.message and failure.line >= BODY_START_LINE_NUMBER
        for failure in failures
    ), failures


@pytest.mark.parametrize(
    ("lang", "invalid_text", "fixed_text", "expression"),
    [
        ("es", "57.5%", "57,5\u00a0%", "probs[0]"),
        ("es", "1.000", "1000", "1000 * t"),
        ("es", "1,000", "1000", "1000 * t"),
        ("es", "49.152", "49\u202f152", "49152 * t"),
        ("es", "0.57, 0.21", "0,57; 0,21", "probs[:2]"),
        ("en", "57,5 %", "57.5%", "probs[0]"),
        ("en", "1000", "1,000", "1000 * t"),
        ("en", "0,9", "0.9", "top_p @paper"),
    ],
)
def test_wrong_separator_is_reported_and_fixed(
    minimal_site, lang, invalid_text, fixed_text, expression
):
    path = f"docs/{lang}/{PAGE_NAME}.md"
    minimal_site.write_page(
        f"[{invalid_text}]{{{expression}}}", f"[{invalid_text}]{{{expression}}}"
    )
    (message,) = [
        failure.message
        for failure in minimal_site.collect_failures()
        if failure.path == path and failure.fix
    ]
    hint = {"es": "Spanish has a decimal comma", "en": "English has a decimal point"}[lang]
    assert message.startswith(f"expected {invalid_text}, actual {fixed_text}; {hint}")
    minimal_site.apply_fixes()
    assert f"[{fixed_text}]" in minimal_site.read_file(path)


@pytest.mark.parametrize("text", [TABLE_WITH_EXPRESSION, "[57.9%]{probs[0]}"])
def test_separator_hint_appears_for_tables_and_wrong_values(minimal_site, text):
    messages = [
        failure.message
        for failure in minimal_site.write_page(text, text).collect_failures()
        if failure.path == SPANISH_PATH
    ]
    assert any("Spanish has a decimal comma" in message for message in messages)


def test_block_exception_skips_only_dependent_claims(minimal_site):
    text = make_block("failed = dict()['key']\ndependent = failed + 1\nrest = probs[1:]")
    failures = minimal_site.write_page(
        text + "[9]{failed}, [9]{dependent} and [9.9%]{rest[0]}"
    ).collect_failures()
    assert [failure.message[:39] for failure in failures if failure.path == ENGLISH_PATH] == [
        "the block raised KeyError: 'key'",
        "2 expression(s) from this line on depen",
        "expected 9.9%, actual 21.1% (`rest[0]` ",
    ]


@pytest.mark.parametrize(
    ("path", "expected_message"),
    [
        ("es/untranslated.md", "no translation"),
        ("outside_language_directory.md", "unchecked"),
        ("en/raw.html", "unchecked"),
    ],
)
def test_page_is_rejected_when_untranslated_or_in_unchecked_location(
    minimal_site, path, expected_message
):
    minimal_site.write_page("").write_file(f"docs/{path}", PAGE_TEMPLATE.format(front_matter=""))
    (failure,) = minimal_site.collect_failures()
    assert failure.path == f"docs/{path}"
    assert expected_message in failure.message


def test_overlong_page_is_rejected(minimal_site):
    failures = minimal_site.write_page("Many words. " * 6000, "Pocas.").collect_failures()
    (failure,) = [failure for failure in failures if failure.path == ENGLISH_PATH]
    assert "exceeds 65,000 characters" in failure.message


def test_namespace_is_not_shared_between_pages(minimal_site):
    for lang in ("es", "en"):
        minimal_site.write_file(f"docs/{lang}/z.md", "---\ndescription: a\n---\n# B\n[1]{t}\n")
    assert [
        "NameError" in failure.message for failure in minimal_site.write_page("").collect_failures()
    ] == [
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        # The README puts the expression in a comment. None means that no failure is expected.
        ("It is 3.2<!--{ratio @bench}--> times as fast.", None),
        ("It is 19<!--{ratio @bench}--> times as fast.", "expected 19, actual 3"),
        ("It weighs 19 KB.", "unverified number «19»"),
        # An `example` block must have the same logits as the site's example page.
        (
            "```python example\nlogits = [3, 1]\n```",
            "[3, 1], but the example page has [2, 1, 0.5, 0.1]",
        ),
    ],
)
def test_readme_values_are_checked(minimal_site, text, expected_message):
    minimal_site.write_page("").write_file("README.md", f"# Title\n\n## Part\n\n{text}\n")
    failures = minimal_site.collect_failures()
    assert [failure.path for failure in failures] == (["README.md"] if expected_message else []), (
        failures
    )
    assert all(expected_message in failure.message for failure in failures)


def test_string_value_is_escaped(minimal_site):
    text = make_block('token = "<b>*a*</b>".lower()') + "[`<b>*a*</b>`]{token}\n\n"
    page = minimal_site.write_page(text + "## On [<b>*a*</b>]{token} {#two}").get_valid_page()
    assert "<code>&lt;b&gt;*a*&lt;/b&gt;</code>" in page.html
    assert "<b>" not in page.html + str(page.toc_tokens)
    assert 'id="two--1"' in page.html


def test_independent_errors_are_reported_together(minimal_site):
    text_by_message = {
        "unknown option": make_block("u = 1", "notest"),
        "expected 57.6%": "[57.6%]{probs[0]}",
        "unverified number": "It has 9 steps.",
        "does not exist": "![A dial](dial.png)",
        "needs an anchor": "## No anchor",
        "not a known command": r"$\sofmax$",
        "ZeroDivisionError": make_block("1 / 0"),
    }
    minimal_site.write_page("\n\n".join(text_by_message.values()), front_matter="colour: red\n")
    messages = [failure.message for failure in minimal_site.check_site().get_failures(ENGLISH_PATH)]
    assert len(messages) == len(text_by_message) + 1  # One more for the unknown front matter key.
    for expected, actual in zip(["front matter key", *text_by_message], messages, strict=True):
        assert expected in actual


@pytest.mark.parametrize(
    "text",
    [
        "[57.6%]{probs[0]}",
        "[57.6%]{missing}",
        "$p = [57.6%]{probs[0]}$",
        "[B wins]{probs.argmax() == 1}",
        TABLE + "Table: {zip(logits, probs)}",
    ],
)
def test_failed_value_is_rendered_as_unchecked(minimal_site, text):
    html = (
        minimal_site.write_page(f"{text}\n\n[21.1%]{{probs[1]}}")
        .check_site()
        .pages[ENGLISH_PATH]
        .html
    )
    assert html.count('<mark class="unchecked">') == 1
    assert html.count('class="claim') == 1


def test_page_missing_from_nav_is_a_warning_in_preview(minimal_site):
    minimal_site.settings = replace(minimal_site.settings, page_order=["index"])
    failures = minimal_site.write_page("").assert_failure("add article.md to `nav`")
    assert all(failure.is_warning_in_preview for failure in failures)


def test_failed_table_is_reported_once(minimal_site):
    failures = minimal_site.write_page(TABLE + "Table: {zip(logits, probs)}").collect_failures()
    assert [failure.path for failure in failures] == PAGE_PATHS


def test_first_block_must_not_be_a_continuation(minimal_site):
    minimal_site.write_page("").replace_text("```python", "```python continuation")
    minimal_site.assert_failure("the first Python block must not have")
