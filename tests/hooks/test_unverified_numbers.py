"""Tests for the detection of numbers in a page that no expression verifies.

A number must be written as `[value]{expression}` unless it is exempt, as dates and versions are.
The `names` front matter key exempts names that contain digits. Every `minimal_site` page defines `t
= 1` and four probabilities, `probs`.
"""

import re

import pytest

from tests.hooks.minimal_site import (
    BODY_START_LINE_NUMBER,
    make_block,
)

SENTENCE = "The top token gets 64.3% of the samples."

# Markdown snippets that each contain an unverified number, by category.
UNVERIFIED_TEXTS = {
    "visible text": [
        SENTENCE,
        f"| a | b |\n|---|---|\n| c | {SENTENCE} |",
        f'!!! note "Note"\n    One.\n\n    {SENTENCE}',
        f'??? note "{SENTENCE}"\n    Text',
        f"## {SENTENCE} {{#two}}",
        f"![{SENTENCE}](../assets/a.svg)",
        f'<img src="a.svg" alt="{SENTENCE}">',
        f'[link](../assets/a.svg "{SENTENCE}")',
        f"<figure><figcaption>{SENTENCE}</figcaption></figure>",
        make_block(f'"{SENTENCE}"', "generated"),
        "It is 6&#44;3",
        "It is 6**4**",
    ],
    "prose near backticks": [
        "Call `decoding.softmax(\nlogits)` and the top token gets 64.3% with `top_k`.",
        "One ` alone, and 64.3% after it.",
        "`<!--` hides nothing, so 64.3% shows, up to `-->`.",
        "A \\` is text, as 0.643 is, and so is this \\`.",
        "`$` opens no formula, so 7 is seen before `$`.",
    ],
    "other notations": [
        *("3/4", r"$\frac{3}{4}$", "9×", "9 million", "9 out of 10", "1E-3", "$10^{-5}$", "10⁻³"),
        *("5x faster", "x5", "½", ".5", "2^8", "1 in 3", "7:1", "٣", "1.000.000", "3rd", "64k"),
        *(r"$p_1 = 64{,}3\,\%$", "$$a <b + 0.643 + c> d$$", r"$\sqrt{2}$", r"$\text{9 of them}$"),
        *("5 %", "sixty per cent", "sesenta por ciento", "1[1]{t}", "[1]{t}%", "−[1]{t}"),
    ],
    "number in the text of a boolean claim": [
        *(
            f"[A is {number} likelier]{{probs[0] > probs[1]}}"
            for number in ("9x", "3rd", ".99", "top-5")
        ),
    ],
    "sign, digit or unit adjacent to an inline expression": [
        *(r"$x \approx -[1]{t}$", "(-[1]{t})", "–[1]{t}", "«−[1]{t}»"),
        *("$x = [1]{t}0$", "$x = 1 [1]{t}$", "$y = -[1]{t}$", "$0.[1]{t}$", r"$[1]{t}\,\%$"),
    ],
    "sampling parameters": [
        *("Best-of-16 wins", "Temperature-0.7 wins", "Mejor-de-16 gana"),
        *("top_k=7", "`top_k=7`", "The temperature was set to 2", "La temperatura quedó en 2"),
        *("top-50", "min-p 0.1", "*T* = 2", "k =\n3", "T2", r"$\tau = 2$", "$T = 1$", "$z_A = 1$"),
        *(r"$\exp(2)$", r"$\ln 2$"),
        *(r"$T = \frac{1}{2}$", "best-of-16", "temperature-0.7", "$p_A = 9 p_B$", "$p_A = 0,1$"),
    ],
    "several equations in a formula": [
        *("$T = [1]{t}, k = 1$", "$T = 2; k = [1]{t}$", r"$T = 1 \quad k = [1]{t}$"),
        r"$T = 2 \text{ and } k = [1]{t}$",
    ],
    "count that resembles a year or version": [
        *("in 1950 ms", "Un total de 2024 logits", "many draws (2000)", r"$3\,\mathrm{ms}$"),
        *("in 2000 random draws", "We beat NumPy 25 times", "En 2000 sorteos", "in 1999 draws"),
        *("In 2019 random seeds", "We made 1987 of them", "NumPy 2.5 times", "Python 40", "(2048)"),
        *("of 2019 theoretical draws", "in 1999 lost tokens"),
        *("75 January 2027", "Jan 5, 2027 had 9", "Holtzman et al. (2020, 4 runs)"),
    ],
    "numeric result in a code span or block": [
        "`64.3%`",
        make_block("top_p = probs[0]  # 64.3%"),
        "```text\n64.3%\n```",
        *("`0.643`", "`120tok/s`"),
        "`top_token: 0.643`",
        *("`softmax(z) = [0.9, 0.1]`", "`probs[0] ≈ f(z) → (0.9)`"),
        "`f(64.3%)`",
        make_block("top_p = probs[0]  # about 0.643"),
        make_block('print("64.3%")') + "```text output\n64.3%\n```",
        "```sh\nmake check  # takes 8 seconds\n```",
        "```yaml\ntop_token: 64.3%\n```",
    ],
}


@pytest.mark.parametrize("text", [text for texts in UNVERIFIED_TEXTS.values() for text in texts])
def test_unverified_number_is_reported_at_its_line(minimal_site, text):
    for failure in minimal_site.write_page(text, text).assert_failure("unverified number"):
        assert BODY_START_LINE_NUMBER <= failure.line <= BODY_START_LINE_NUMBER + text.count("\n")
        assert "[value]{expression}" in failure.message


def test_unverified_number_line_ignores_equal_exempt_number(minimal_site):
    failures = minimal_site.write_page(
        "At [1]{t} we start.\n\n`f(7)` is code.\n\nWe drew 7 tokens."
    ).collect_failures()
    assert {failure.line for failure in failures} == {BODY_START_LINE_NUMBER + 4}


def test_front_matter_description_is_checked(minimal_site):
    minimal_site.write_page("").replace_text("description: Prueba", "description: It gets 64.3%")
    assert minimal_site.assert_failure("«64.3%»")[0].line == 2


@pytest.mark.parametrize(
    "text",
    [
        # Years, dates, citations, model names and versions.
        "(Holtzman et al., 2019), and Shannon (1948).",
        "The 2019 paper. In 2019 researchers found it. En 2019 lo vieron.",
        "14 January 2027, January 14, 2027, 14 de enero de 2027, mayo de 2027 and 2027-01-04.",
        "5 de enero del 2027; 1.º de mayo de 2027; 5 ene. 2027; Jan 5, 2027; Sept. 5th, 2027.",
        "Holtzman et al. (2020, p. 4), (Fan, 2018, pp. 4–7) and Chen y otros (2021, pág. 3).",
        "(Holtzman et al. 2020; Fan et al. 2018a) and Holtzman y col. (2020).",
        "Qwen2.5, gpt-3.5-turbo, H100, v0.1.0, SmolLM2-360M, float32, UTF-8 and vLLM 0.36.0.",
        "[Holtzman et al., 2019](https://example.org), (Fan 2018) and Boltzmann (1868).",
        "A 2019 paper. From 2019 to 2023. In 2000, el año 2019. En 2019 los tokens. Share (%).",
        "Shannon (1948), pp. 379–423.",
        # Formulas with a brace after a backslash.
        r"$\left\{ x \right.$",
        r"$\begin{matrix} a \\{b} \end{matrix}$",
        # A Python version and an arXiv identifier.
        "Python 3.11 and arXiv 2402.05201.",
        # List markers, HTML attributes and URLs.
        "10. ten\n11. eleven",
        '![A chart](../assets/a.svg){ width="300" }',
        "[A paper][1] and <https://example.org/255223>.\n\n[1]: https://example.org/1904.09751",
        # Constants in general formulas.
        r"$\sum_{k=1}^n$, $[0,1]$, $T > 0$, $\tau \to 0$",
        r"$m = 1/\tau$, $p_3 < p_1$, $\sum_i p_i^2 = 1$, $2\pi r$",
        r"$x = 0, y = 1$, $i = 1, 2, \dots, n$, $T = [1]{t}, k = [4]{len(probs)}$",
        # An indented paragraph that is not a code block.
        '!!! note "Note"\n    One paragraph.\n\n    And another.',
        # Code spans.
        "`probs[2]`, `softmax([2, 1])`, `p=1`, `--draws 10`, `lab/?t=0.5`, `[9%]{prob}`.",
        '`<div data-input="scores">` and <code><a href="https://example.org">x</a></code>.',
        # A dash, operator or comma next to an expression is not part of the number.
        "[1]{t}–[1]{t}, `max(f(2) + 3, z[4])`, $z - [1]{t}$ and $(z, [1]{t}, [1]{t})$.",
        # An HTML comment, an escaped dollar sign, and a code block.
        "<!-- 64.3% is not published -->",
        r"It costs a \$ sign.",
        make_block("odd = [n for n in range(9) if n % 2]  # from 0"),
    ],
)
def test_exempt_text_passes(minimal_site, text):
    assert minimal_site.write_page(text, text).collect_failures() == []


@pytest.mark.parametrize(
    "name", ["Llama 3.1", "figura 1", "PyTorch 2.4", "section 3.2", "chapter 12"]
)
def test_suggested_names_entry_fixes_the_failure(minimal_site, name):
    (message,) = {
        failure.message
        for failure in minimal_site.write_page(f"See {name}, now.").collect_failures()
    }
    hint = re.search("`(names: .*)`", message)[1]
    assert hint == f"names: [{name}]"
    assert (
        minimal_site.write_page(f"See {name}, now.", front_matter=hint + "\n").collect_failures()
        == []
    )
    assert minimal_site.write_page(f"See {name}5, now.", front_matter=hint + "\n").assert_failure(
        "unverified number"
    )


@pytest.mark.parametrize(
    "text",
    [
        "It is so (9).",
        "One, two: 9.",
        "It has 100 000 tokens.",
        "Unos 2,58 bits.",
        "Un dado de 6 caras.",
    ],
)
def test_no_name_is_suggested_for_an_ordinary_value(minimal_site, text):
    failures = minimal_site.write_page(text).collect_failures()  # one per language
    assert ["names:" in failure.message for failure in failures] == [False, False]


@pytest.mark.parametrize("name", ["0.643", "gets 64.3%"])
def test_allowlist_entry_is_rejected_when_numeric_or_containing_percentage(minimal_site, name):
    assert minimal_site.write_page(f"It {name}.", front_matter=f"names: [{name}]\n").assert_failure(
        "is not a name"
    )


def test_suggested_name_is_taken_from_the_failing_occurrence(minimal_site):
    text = "Más de [1]{t} vez y `de 1`. Véase la figura 1."
    (message,) = {
        failure.message for failure in minimal_site.write_page(text, text).collect_failures()
    }
    assert "`names: [figura 1]`" in message
