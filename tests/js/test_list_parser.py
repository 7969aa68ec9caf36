"""Tests the JavaScript parser of pasted logit lists, and pasted spreadsheet cells."""

import csv
import io
import json
import math
import random
import re

import numpy as np
import pytest

from tests.js.node import wrap_js_with_error_handler

# The evaluate_js fixture imports these modules of docs/assets.
JS_MODULE_PATHS = [f"widgets/lab-page/parsing/{name}" for name in ("list", "insertion", "values")]
PARSE_CANDIDATES_JS = wrap_js_with_error_handler("parseCandidates")
INSERT_INTO_LIST_JS = wrap_js_with_error_handler("(args) => insertIntoList(...args)")
# Names that must parse without quotes.
UNAMBIGUOUS_NAMES = [
    "Madrid",
    "gato",
    "San Juan",
    "l'eau",
    "Ñandú",
    "東京",
    "GPT-4",
    "a.m.",
    "🐱",
    "e",
]
# Names that contain numbers, separators or quotes, and may be rejected if unquoted.
AMBIGUOUS_NAMES = [
    "Apollo 11",
    "1945",
    "3 apples",
    "a: b",
    "x, y",
    "1,5",
    "-",
    'say "hi"',
    "nan",
    "12:30",
]
# Names that contain whitespace or list syntax, which `formatCandidates` must preserve.
NAMES_WITH_SYNTAX = [
    " the",
    "\n",
    "\t",
    "\\",
    "'",
    "<b>",
    "np.inf",
    "a: 2, b",
    "[",
    "logit",
    "\u2028",
    "1. a",
]


def parse_lists(evaluate_js, texts):
    """Return `(logits, names)` for each of `texts`, or the error message if it is rejected."""
    results = evaluate_js(f"(texts) => texts.map({PARSE_CANDIDATES_JS})", list(texts))
    return [
        result if isinstance(result, str) else (list(map(float, result["logits"])), result["names"])
        for result in results
    ]


def format_csv(rows, delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows(rows)
    return buffer.getvalue()


def generate_formats(logits, names, decimal_mark, lang):
    """Yield `(text, has_names, must_parse)` for each format of the list.

    If `must_parse` is false, `text` may be ambiguous and the parser is allowed to reject it.
    """
    cells = [repr(logit).removesuffix(".0").replace(".", decimal_mark) for logit in logits]
    thousands_separator = {"es": ".", "en": ","}[lang]
    has_no_thousands_separator = thousands_separator not in "".join(cells)
    rows = list(zip(names, cells, strict=True))

    for separator in [" ", "; ", ";", "\t", "\n", "\r\n"]:
        yield separator.join(cells), False, has_no_thousands_separator
    yield ", ".join(cells), False, has_no_thousands_separator and decimal_mark == "."
    yield f"[{', '.join(cells)}]", False, decimal_mark == "."
    yield "logit\n" + "\n".join(cells) + "\n", False, has_no_thousands_separator
    for first_number, separator in [(1, ". "), (1, ") "), (0, "\t"), (1, ";"), (0, "    ")]:
        numbered_list = "\n".join(
            f"{row_number}{separator}{cell}" for row_number, cell in enumerate(cells, first_number)
        )
        yield numbered_list, False, has_no_thousands_separator
    yield "\n".join(f"{2 * index}\t{cell}" for index, cell in enumerate(cells)), False, False

    array = np.array(logits)
    with np.printoptions(precision=17):
        yield from ((text, False, True) for text in [str(array), repr(array), repr(list(array))])
    yield f"logits = np.array({logits}, dtype=float)".replace("inf", "np.inf"), False, True
    yield f"tensor([{logits}], device='cuda:0', grad_fn=<SliceBackward0>)", False, True
    yield json.dumps(logits, indent=2), False, True

    has_unambiguous_names = set(names) <= set(UNAMBIGUOUS_NAMES)
    for separator in [" ", ": ", " = ", "\t", ";"]:
        yield (
            "\n".join(name + separator + cell for name, cell in rows),
            True,
            has_no_thousands_separator and has_unambiguous_names,
        )
    for separator in [",", ", ", "; "]:
        line = separator.join(f"{name}:{cell}" for name, cell in rows)
        yield line, True, has_no_thousands_separator and has_unambiguous_names
    yield "\n".join(f"{i}. {name} {cell}" for i, (name, cell) in enumerate(rows, 1)), True, False
    for delimiter in ",;\t":
        yield (
            format_csv([("token", "logit"), *rows], delimiter),
            True,
            has_no_thousands_separator and has_unambiguous_names,
        )
    logits_by_name = dict(zip(names, logits, strict=True))
    yield from (
        (text, True, True) for text in [repr(logits_by_name), json.dumps(logits_by_name, indent=1)]
    )
    yield repr(list(logits_by_name.items())), True, True


def test_parse_candidates_returns_exact_values_or_error_for_random_lists(evaluate_js, lang):
    rng, cases = random.Random(lang), []
    for _ in range(150):
        logit_count = rng.choice([2, 2, 3, 4, 9])
        decimal_places = rng.choice([0, 1, 2, 3, 4, 17])
        scale = rng.choice([1e-6, 3, 3, 20, 2000])
        # Adding 0.0 converts -0.0 to 0.0.
        logits = [round(rng.gauss(0, scale), decimal_places) + 0.0 for _ in range(logit_count)]
        if rng.random() < 0.2:
            logits[rng.randrange(logit_count)] = -math.inf
        names = rng.sample(
            rng.choice([UNAMBIGUOUS_NAMES, UNAMBIGUOUS_NAMES + AMBIGUOUS_NAMES]), logit_count
        )
        for text, has_names, must_parse in generate_formats(logits, names, rng.choice(".,"), lang):
            cases.append((text, (logits, names if has_names else []), must_parse))
    results = parse_lists(evaluate_js, (text for text, _, _ in cases))
    failures = [
        (text, actual)
        for (text, expected, must_parse), actual in zip(cases, results, strict=True)
        if actual != expected and (must_parse or not isinstance(actual, str))
    ]
    assert not failures[:5]
    assert sum(must_parse for _, _, must_parse in cases) > len(cases) / 2


def test_format_candidates_round_trips_through_parse_candidates(evaluate_js):
    rng, cases = random.Random(0), []
    for _ in range(400):
        logit_count = rng.randint(1, 4)
        logits = [
            rng.choice([0.5, 1.125, -2, 1234, 1e21, 1e-7, rng.random()]) for _ in range(logit_count)
        ]
        names = rng.sample(UNAMBIGUOUS_NAMES + AMBIGUOUS_NAMES + NAMES_WITH_SYNTAX, logit_count)
        cases.append((logits, rng.choice([[], names])))
    texts = evaluate_js(
        "(lists) => lists.map(([logits, names]) => formatCandidates({ logits, names }))", cases
    )
    assert parse_lists(evaluate_js, texts) == cases


LISTS_WITHOUT_NAMES = [
    "2 −1 0.5",
    "2;−1;,5;",
    "2 -1 0,5",
    "2\n-1\n0,5\n",
    "2,-1,0.5",
    "2, -1,\n0.5",
    "(+2,-1,.5)",
    "\ufeff2\r-1\r5e-1",
    "1;2\n2;-1\n3;0,5",
    "0    2.0\n1   -1.0\n2    0.5\nName: logit, dtype: float64",
    "   logit\n0  2.0\n1 -1.0\n2  0.5",
]
LISTS_WITH_NAMES = [
    "Madrid;2,5\n\n;\nSan Juan;-1",
    "Madrid 2,5\nSan Juan −1",
    "Madrid:2,5,San Juan:-1",
    "[('Madrid', np.float32(2.5)), ('San Juan', -1)]",
    '{"Madrid":2.5,"San Juan":-1}',
    "Madrid, 2.5\nSan Juan: -1",
    'Madrid,"2,5"\nSan Juan,-1',
    "      token  logit\n0    Madrid    2.5\n1  San Juan   -1.0",
    ",token,logit\n0,Madrid,2.5\n1,San Juan,-1.0",
    "token,logit,\nMadrid ,2.5,\nSan Juan ,-1,",
    "dict(Madrid=2.5, San Juan=-1)",
]


def test_parse_candidates_accepts_documented_formats(evaluate_js):
    cases = [
        (LISTS_WITHOUT_NAMES, ([2, -1, 0.5], [])),
        (LISTS_WITH_NAMES, ([2.5, -1], ["Madrid", "San Juan"])),
        (["2,5\n1,3\n0,2", "2,500\n1,300\n0,200"], ([2.5, 1.3, 0.2], [])),
        ([r'{"\u00E9": 2, "\u00f1": 1}', r"{'\xE9': 2, '\xf1': 1}"], ([2, 1], ["é", "ñ"])),
        (["l'eau: 2, d'or: 1"], ([2, 1], ["l'eau", "d'or"])),
        (["...\t2\n a\t1"], ([2, 1], ["...", " a"])),
        (
            ["np.array([2, -np.inf], dtype=float)", "[2, float('-inf')]", "2 −∞"],
            ([2, -math.inf], []),
        ),
    ]
    for texts, expected in cases:
        assert parse_lists(evaluate_js, texts) == [expected] * len(texts)


# Each key is a pair (Spanish substring, English substring) of the expected error message.
INVALID_TEXTS_BY_MESSAGE = {
    ("esa coma", "ambiguous"): ["[2, 1, 0,5, 0,1]", "0,5", "2, 1,5", "2 ,5", "a,2,5\nb,1,5"],
    ("miles", "thousands"): ["1 000; 2 000", "1 000 2 000", "1.234,5", "1,234.5", "1\u202f500 2"],
    ("Falta la puntuación 2", "Score 2 is missing"): ["2;;1", "2\n\n1", "2\t\t1", "[2,,1]"],
    ("varios valores", "several values"): ["2\t1\n5\t3", "1 2\n2 5", "1;2;3\n2;4;5"],
    ("en una línea", "line of its own"): ["1. 2.5 2. 1.5"],
    ("un nombre y un número", "one name and one number"): [
        *["a\t2\nb\t", "a\t\nb\t2", "a 2 3\nb 1 4", "a\t2\t3\nb\t1\t4", "a - 2", "[2, 1"],
        *[
            "a 1, b 2\nc 3, d 4",
            "a: 1 000",
            "scores 2, 1",
            "a 2 b 1",
            "Quito: 0.5Paris\t3",
            "- 2\n- 1",
            "{1:2,3:4}",
        ],
    ],
    ("no puedo leerlo", "cannot be read"): [
        *["two", "1 nan", "nan 1", "1 inf", "1e999", "0x10", "[[1, 2], [3, 4]]", "<b>1</b>"],
        *["2\n1\nO.5", "2, 1, O.5, 0.1"],
    ],
    ("incompleta", "incomplete"): [
        "tensor([1., ..., 2.])",
        repr(np.arange(2000.0)),
        str(np.arange(2000.0)),
        "0    2.0\n    ...\n99   1.0\nLength: 100, dtype: float64",
    ],
    ("porcentajes", "percentages"): ["57% 21%", "a 57%"],
    ("finita", "finite"): ["-inf -inf"],
    ("de 1 a", "from 1 to"): ["", "[]", "1 " * 1001, "a 1\n" * 1001, "1" * 10**6],
    ("caracteres", "characters"): ["a" * 61 + " 1"],
}


def test_parse_candidates_reports_cause_of_rejection(evaluate_js, lang):
    failures = [
        (text[:30], actual)
        for messages, texts in INVALID_TEXTS_BY_MESSAGE.items()
        for text, actual in zip(texts, parse_lists(evaluate_js, texts), strict=True)
        if messages[lang == "en"] not in actual
    ]
    assert not failures


# (list text, pasted text, expected list text). "|" is the caret, and "«…»" a selection.
INSERTIONS = [
    ("Quito: 0.5|", "Paris\t3", "Quito: 0.5\nParis: 3|"),
    ("Qui|to: 0.5\nLima: 1", "Paris\t3", "Quito: 0.5\nParis: 3|\nLima: 1"),
    ("Quito: 0.5\n«Lima: 1»", "Paris\t3", "Quito: 0.5\nParis: 3|"),
    ("2, 0.1|", "5", "2, 0.1, 5|"),
    ("2, 0.|1, 7", "5", "2, 0.1, 5|, 7"),
    ("2, «0.1», 7", "5", "2, 5|, 7"),
    ("|2, 1", "3\r\n4", "3, 4|, 2, 1"),
    ("|Madrid: 2", "3\n4", "A: 3\nB: 4|\nMadrid: 2"),
    ("|2, 1", "Paris\t3", "Paris: 3|\nA: 2\nB: 1"),
    ("|A: 2\nx: 1", "3", "D: 3|\nA: 2\nx: 1"),
    ("Lima: 1\nQuito: |", "5", "Lima: 1\nQuito: 5|"),
]


def insert_cells(evaluate_js, text_with_caret, pasted_text):
    """Paste spreadsheet cells, and return the new text with its caret, or the error message."""
    text_before, text_after = re.split(r"\||«.*»", text_with_caret)
    result = evaluate_js(INSERT_INTO_LIST_JS, [text_before, text_after, pasted_text, True])
    return result if isinstance(result, str) else "|".join(result)


@pytest.mark.parametrize(("text", "pasted_text", "expected"), INSERTIONS)
def test_insert_into_list_adds_cells_as_separate_entries(
    evaluate_js, lang, text, pasted_text, expected
):
    if lang == "es":
        text, expected = (part.replace(",", ";").replace(".", ",") for part in (text, expected))
    assert insert_cells(evaluate_js, text, pasted_text) == expected


def test_insert_into_list_parses_comma_as_decimal_mark_in_single_cell(evaluate_js, lang):
    expected = {"es": "2; 0,5|", "en": "2, 0.5|"}
    assert insert_cells(evaluate_js, "2|", "0,5") == expected[lang]


@pytest.mark.parametrize(("text", "pasted_text"), [("Quito: |", "Paris\t3"), ("2, x, 1|", "5")])
def test_insert_into_list_rejects_merge_with_incomplete_entry(evaluate_js, text, pasted_text):
    assert "incomplet" in insert_cells(evaluate_js, text, pasted_text)


def test_insert_into_list_returns_null_when_digits_or_name_are_not_from_spreadsheet(evaluate_js):
    assert evaluate_js(INSERT_INTO_LIST_JS, ["0.1", "", "5", False]) is None
    assert evaluate_js(INSERT_INTO_LIST_JS, ["San ", ": 1", "Juan", False]) is None
