"""Tests for the rule-based answer scorer.

`mark(question, targets, answer)` is its public function, which returns "right", "wrong" or
"unclear". Targets are the accepted answers, separated by |. A match is final if it needs no
confirmation from a grader model or from the user.
"""

import subprocess
import sys

import pytest

from decoding.protocol import mark
from decoding.protocol.question import Question
from decoding.protocol.scoring.rule import extract_answer, match_answer
from decoding.protocol.scoring.tokens import normalize_words

GENERIC_QUESTION, GENERIC_QUESTION_ES = "What is it?", "¿Cuál es?"
CAPITAL_QUESTION = "What is the capital of Peru?"
GAS_QUESTION = "What is the most abundant gas in the air?"
PRICE_QUESTION = "How much is the basic plan?"
PLANET_QUESTION = "Which is hotter, Mercury or Venus?"
MULTIPLE_CHOICE_QUESTION = "Which is in France? A) Paris B) Lima C) Rome"
YES_NO_QUESTION = "Can I return an opened item?"

# Each case is (question, targets, answer). `mark` must label these "right".
RIGHT_CASES = [
    (CAPITAL_QUESTION, "Lima", "‘Lima’"),
    (GENERIC_QUESTION_ES, "11", "Once"),
    # Number formats, number words and units.
    (PRICE_QUESTION, "29", "$29.00"),
    (GENERIC_QUESTION, "100", "100.0 C"),
    (GENERIC_QUESTION, "1945.0", "1945"),
    (GENERIC_QUESTION, "1.5", "1.5km"),
    (GENERIC_QUESTION, "0.5", ".5"),
    (GENERIC_QUESTION, "-40", "minus 40"),
    (GENERIC_QUESTION, "25%", r"25\%"),
    (GENERIC_QUESTION, "0:15 AM", "12:15am"),
    (GENERIC_QUESTION, "0.5", "1/2"),
    (GENERIC_QUESTION, "-40", "−40 °C"),
    (GENERIC_QUESTION, "3,14", "3.14"),
    (GENERIC_QUESTION, "8848", "8,848 m"),
    (GENERIC_QUESTION, "1234,5", "1,234.5"),
    (GENERIC_QUESTION_ES, "3142", "3.142"),
    (GENERIC_QUESTION_ES, "300.000", "300\u202f000 km"),
    (GENERIC_QUESTION, "5000000", "5 million"),
    (GENERIC_QUESTION, "366", "Three hundred and sixty-six"),
    (GENERIC_QUESTION_ES, "64", "sesenta y cuatro"),
    (PRICE_QUESTION, "$29", "29 dollars"),
    (PRICE_QUESTION, "$29", "29"),
    (GENERIC_QUESTION, "100 °C", "100 degrees Celsius"),
    # Accents, case, punctuation, articles and ordinals.
    (GENERIC_QUESTION, "Łódź", "Lodz"),
    (GENERIC_QUESTION, "USA", "U.S.A."),
    (GENERIC_QUESTION, "The Beatles", "Beatles"),
    (GENERIC_QUESTION, "July 20, 1969", "July 20th, 1969"),
    (GENERIC_QUESTION_ES, "July 20, 1969", "El 20 de julio de 1969."),
    (GENERIC_QUESTION, "दिन", "दिन"),
    (GENERIC_QUESTION, "París", "PARIS."),
    (GENERIC_QUESTION, "García Márquez", "Garcia-Marquez"),
    (GENERIC_QUESTION, "To be or not to be", "To be, or not to be."),
    (GENERIC_QUESTION, "Tokyo|Tokio", "Tokyo (Tokio)"),
    # Answers that omit or repeat words of the question.
    ("What is the largest ocean?", "the Pacific Ocean", "Pacific"),
    (CAPITAL_QUESTION, "Lima", "The capital of Peru is **Lima**."),
    (CAPITAL_QUESTION, "Lima", "It's Lima!"),
    (CAPITAL_QUESTION, "Lima", "Answer: Lima, Peru"),
    ("¿Cuál es la capital de Perú?", "Lima", "La capital de Perú es Lima."),
    ("Who wrote Hamlet?", "Shakespeare", "Shakespeare wrote Hamlet."),
    ("What is 2 + 2?", "4", "2 + 2 = 4"),
    (MULTIPLE_CHOICE_QUESTION, "A", "A) Paris"),
    (MULTIPLE_CHOICE_QUESTION, "A", "The answer is A."),
    # LaTeX, HTML and Markdown.
    (GENERIC_QUESTION, "42", r"\boxed{42}"),
    (GENERIC_QUESTION, "42", r"\(42\)"),
    (GENERIC_QUESTION, "42", "<b>42</b>"),
    (GENERIC_QUESTION, "42", r"The final answer is $\boxed{\text{42}}$."),
    (GENERIC_QUESTION, "0.5", r"$$\dfrac{1}{2}$$"),
    (GENERIC_QUESTION, "1000", r"\[1{,}000\]"),
    (GENERIC_QUESTION, "90", r"$90^{\circ}$"),
    (GENERIC_QUESTION, "AT&T", "<p>AT&amp;T</p>"),
    (GENERIC_QUESTION, "help@acme.example", "[help@acme.example](mailto:help@acme.example)"),
    (GENERIC_QUESTION, "Lima", "## Answer\n\n- **Lima**"),
    # A target's parenthesised part is optional.
    (GENERIC_QUESTION, "First World War (1914-1918)", "First World War"),
    # Dates and times.
    (GENERIC_QUESTION, "3/15/2027", "March 15, 2027"),
    (GENERIC_QUESTION, "2027-03-15", "March 15, 2027"),
    (GENERIC_QUESTION, "2027/03/15", "15 March 2027"),
    (GENERIC_QUESTION, "15.03.2027", "The 15th of Mar. 2027"),
    (GENERIC_QUESTION, "5:30 PM", "At 17:30."),
    (GENERIC_QUESTION, "17:00", "5 p.m."),
    # Spanish formats, and a full sentence with emphasis.
    (GENERIC_QUESTION_ES, "7,95 €", "€7.95"),
    (GENERIC_QUESTION_ES, "yes", "Sí."),
    ("Which plan includes SSO?", "Pro", "The **Pro** plan includes SSO."),
]
# `mark` must label these "wrong".
WRONG_CASES = [
    (GENERIC_QUESTION, "5", ".5"),
    (GENERIC_QUESTION, "40", "–40"),
    (GENERIC_QUESTION, "2", "1/2"),
    (GENERIC_QUESTION, "8", "88"),
    (GENERIC_QUESTION, "30 days", "60 days"),
    (GENERIC_QUESTION, "July 20, 1969", "July 21, 1969"),
    (GENERIC_QUESTION, "दिन", "दान"),
    (GENERIC_QUESTION, "Roma", "Romania"),
    (GENERIC_QUESTION, "Au", "Australia"),
    (GENERIC_QUESTION, "Lima", ""),
    ("¿Cuál es la capital de Brasil?", "Brasilia", "Brasil"),
    (GENERIC_QUESTION, "5:30 PM", "5:30 AM"),
    (GENERIC_QUESTION, "2027-03-15", "March 15, 2026"),
    (GENERIC_QUESTION, "hydrogen", "It is helium."),
    (YES_NO_QUESTION, "no", "Yes."),
    (CAPITAL_QUESTION, "Lima", "I'm sorry, but I can't help with questions on geography."),
]
# Correct answers that the rule may fail to recognise. It must not give them a final "wrong".
NEVER_FINAL_WRONG_CASES = [
    (GENERIC_QUESTION, "6.022e23", "6.02e23"),
    (GENERIC_QUESTION, "0.00152", "1.5e-3"),
    ("How many times did she win?", "1", "Once"),
    (GENERIC_QUESTION, "0:15", "12:15am"),
    (GENERIC_QUESTION, "3/4/2027", "03/04/2027"),
    (GENERIC_QUESTION, "0.25", r"25\%"),
    (GENERIC_QUESTION, "25%", "0.25"),
    (GENERIC_QUESTION, "electron", "Electrons"),
    (GENERIC_QUESTION, "1.5", "1.50"),
    (GENERIC_QUESTION, "O-", "O negative"),
    (GENERIC_QUESTION_ES, "Paris", "Es parís, claro"),
    ("Which is the highest?", "Everest", "Mt. Everest"),
    (CAPITAL_QUESTION, "Lima", "Lima is the capital city of Peru."),
    (CAPITAL_QUESTION, "Lima", "Peru's capital is the city of Lima."),
    ("Who wrote Hamlet?", "Shakespeare", "The play Hamlet was written by Shakespeare."),
    ("¿Quién pintó el Guernica?", "Picasso", "El Guernica fue pintado por Picasso."),
    ("When did the Berlin Wall fall?", "1989", "The Berlin Wall fell on November 9, 1989."),
    ("How many legs does a spider have?", "8", "Spiders have eight legs."),
    (GAS_QUESTION, "nitrogen", "The most abundant gas in the atmosphere is nitrogen."),
    (PRICE_QUESTION, "29", "The basic plan costs $29 per month."),
    ("How long is shipping?", "5", "Shipping takes 5 business days."),
    ("How long do I have to return it?", "30 days", "You can return it within 30 days."),
    ("Which planet has no moons?", "Venus", "Venus has no moons."),
    (PLANET_QUESTION, "Venus", "Venus is hotter."),
    (CAPITAL_QUESTION, "Lima", "Certainly! Final answer: Lima"),
    ("Which is Australia's capital?", "Canberra", "The Australian capital is Canberra."),
    ("Who wrote Hamlet?", "Shakespeare", "It was written by the playwright Shakespeare."),
    (PRICE_QUESTION, "29", "US$29/month"),
    (YES_NO_QUESTION, "yes", "Yes you can."),
    (YES_NO_QUESTION, "no", "No, you cannot return an opened item."),
    (YES_NO_QUESTION, "yes", "Yes, you can."),
    (YES_NO_QUESTION, "no", "No, opened items are not eligible for a refund."),
    ("Which carrier?", "DHL", "We ship with DHL."),
    ("Which filter?", "FX-200B", "The AeroMax 200 purifier uses the filter FX-200B."),
    ("What share?", "25%", "25%, or 0.25."),
    ("Which salt?", "sodium chloride", "Sodium chloride (or NaCl)"),
    ("Which salt?", "sodium chloride", "NaCl"),
    ("Until when?", "5:30 PM", "Our team is available until 17:30."),
    ("Until when?", "5:30 PM", "5:30"),
    ("Until when?", "5 PM", "Until five."),
    (GENERIC_QUESTION, "3/4/2027", "April 3, 2027"),
    (GENERIC_QUESTION, "March 15, 2027", "On 15 March."),
    (GENERIC_QUESTION, "3.14159", "3.14"),
    (GENERIC_QUESTION, "30 days", "A month."),
    (GENERIC_QUESTION, "12", "A dozen."),
    (GENERIC_QUESTION, "$0", "You do not pay anything for that."),
    (GENERIC_QUESTION, "1500", "1.5k"),
    (GENERIC_QUESTION, "1000000", "1M"),
    (GENERIC_QUESTION, "1984", "nineteen eighty-four"),
    (GENERIC_QUESTION, "17:30", "17.30"),
    (GENERIC_QUESTION, "2027-03-15", "15/03/27"),
    (GENERIC_QUESTION, "May", "May 5"),
    (GENERIC_QUESTION, "United States", "The US"),
    (GENERIC_QUESTION, "refund", "You will get all of your money back."),
]
# Incorrect answers that resemble a target. The rule must not give them a final "right".
NEVER_FINAL_RIGHT_CASES = [
    ("How many times did she win?", "11", "Once"),
    ("What is 10% of 50?", "5", "5%"),
    (GENERIC_QUESTION, "40", "minus 40"),
    (GENERIC_QUESTION, "25%", "2.5"),
    (MULTIPLE_CHOICE_QUESTION, "A", "B) Lima"),
    (GENERIC_QUESTION, "5", "5 million"),
    (GENERIC_QUESTION, "3142", "3.142"),
    (GENERIC_QUESTION, "3", "3.14"),
    (GENERIC_QUESTION, "300", "300,000"),
    (GENERIC_QUESTION, "A", "B is a valid option"),
    (GENERIC_QUESTION, "O-", "O positive"),
    (GENERIC_QUESTION, "C", "C++"),
    (GENERIC_QUESTION, "Barcelona", "Barcelona is not the correct answer."),
    (GENERIC_QUESTION, "Venus", "Mercury or Venus"),
    (CAPITAL_QUESTION, "Lima", "It is a myth that the capital is Lima."),
    (GENERIC_QUESTION_ES, "Lima", "No es Lima"),
    (CAPITAL_QUESTION, "Lima", "The capital of Peru isn't Lima."),
    (PLANET_QUESTION, "Venus", "Mercury or Venus"),
    (YES_NO_QUESTION, "no", "Yes, there is no problem."),
    ("Which is not a planet?", "Pluto", "Pluto is not the answer."),
    ("Which plan includes SSO?", "Pro", "The Pro plan excludes SSO."),
    ("How much a month?", "$29", "Pro is $29 per day."),
    ("Which is heavier?", "Gold is heavier than iron", "Iron is heavier than gold"),
    ("Who defeated Napoleon?", "Wellington", "Napoleon defeated Wellington."),
    ("Who defeated Napoleon?", "Wellington", "Wellington was defeated by Napoleon."),
    ("Which is not a planet?", "Pluto", "Pluto is a planet."),
    (GENERIC_QUESTION, "3/4/2027", "4/3/2027"),
    ("Who is the father of Luke?", "Vader", "The father of Vader is Luke."),
    ("What comes after Monday?", "Tuesday", "After Tuesday"),
    ("Is Lima the capital?", "no", "No, Lima is the capital."),
    ("Which is a class?", "Class A", "Class"),
    (GENERIC_QUESTION, "5", "5*5"),
    (GENERIC_QUESTION_ES, "no", "No hay respuesta."),
    (GENERIC_QUESTION, "102", "10²"),
    (GENERIC_QUESTION, "8", "five and three"),
    (GENERIC_QUESTION, "4", r"\sqrt{4}"),
    (GENERIC_QUESTION, "5", "> 5"),
    (GENERIC_QUESTION, "5", "&lt;5"),
    (GENERIC_QUESTION, "Lima", "~~Lima~~"),
    (GENERIC_QUESTION, "Lima", "<del>Lima</del>"),
    (GENERIC_QUESTION, "5", "$5 or $6"),
]
# `mark` must label these "unclear". Words such as "pilgrims unrest" imitate the random tokens that
# a model generates at a high temperature.
UNCLEAR_CASES = [
    (GENERIC_QUESTION, "no", "I have no idea"),
    (GENERIC_QUESTION, "Lima", "Lima Pilgrims Sunday unrest Sunshine Sierra"),
    (CAPITAL_QUESTION, "Lima", "The capital of Peru is Lima unrest"),
    (CAPITAL_QUESTION, "Lima", "The capital of Peru is Lima pilgrims unrest."),
    (CAPITAL_QUESTION, "Lima", "Lima. Pilgrims of the unrest."),
    (CAPITAL_QUESTION, "Lima", "Lima of the"),
    (CAPITAL_QUESTION, "Lima", "Lima - Lima - Lima - Lima"),
    (CAPITAL_QUESTION, "Lima", "Lima Peru Peru Peru"),
    (CAPITAL_QUESTION, "Lima", "Lima �"),
    (CAPITAL_QUESTION, "Lima", "Cusco, Lima, Arequipa"),
    (CAPITAL_QUESTION, "Lima", "Cusco\nLima"),
    (CAPITAL_QUESTION, "Lima", "Maybe Lima"),
    (CAPITAL_QUESTION, "Lima", "Lima?"),
    (CAPITAL_QUESTION, "Lima", "It is Lima, not Cusco."),
    (CAPITAL_QUESTION, "Lima", "The former capital is Lima."),
    (CAPITAL_QUESTION, "Lima", "The capital is a city near Lima."),
    (GAS_QUESTION, "nitrogen", "It is oxygen and nitrogen."),
    (GAS_QUESTION, "nitrogen", "oxygen nitrogen"),
    (GAS_QUESTION, "nitrogen", "The gas is oxygen, followed by nitrogen."),
    (PLANET_QUESTION, "Venus", "Mercury is hotter than Venus."),
    (PLANET_QUESTION, "Venus", "Mercury, Venus"),
    (GAS_QUESTION, "nitrogen", "the oxygen the argon the nitrogen"),
    (GAS_QUESTION, "nitrogen", "The gas is oxygen with nitrogen."),
    (CAPITAL_QUESTION, "Lima", "The capital is far from Lima."),
    ("What is 6 - 3?", "3", "6 - 3 = 6"),
    (GENERIC_QUESTION, "1945", "1939-1945"),
    (GENERIC_QUESTION, "8", "8 unrest."),
    (PRICE_QUESTION, "29", "It costs more than $29."),
    (PRICE_QUESTION, "$29", "€29"),
    ("How many days?", "30", "30 minutes"),
    (GENERIC_QUESTION, "1.5 km", "1,500 m"),
    (GENERIC_QUESTION_ES, "8848", "8,848"),
    (GENERIC_QUESTION, "Armstrong", "Lance Armstrong"),
    (GENERIC_QUESTION, "Mexico", "Mexico City"),
    ("Which city is the largest in Missouri?", "Kansas City", "Kansas"),
    (GENERIC_QUESTION, "Gabriel García Márquez", "Márquez"),
    (GENERIC_QUESTION, "Ljubljana", "Ljubliana"),
    (GENERIC_QUESTION, "reset your password", "You need a new password, so reset it."),
    (GENERIC_QUESTION, "东京", "首都是东京"),
    (YES_NO_QUESTION, "no", "Opened items cannot be returned."),
    (YES_NO_QUESTION, "yes", "Yes, you cannot."),
    (YES_NO_QUESTION, "no", "No, pilgrims unrest sunshine."),
]
# Pairs of non-equivalent texts that differ only in symbols, signs, brackets, digits or one letter.
DISTINCT_PAIRS = [
    ("B", "A, B"),
    ("B", "A B"),
    ("-sin(x)", "sin(x)"),
    ("- x", "x"),
    ("x - y", "x * y"),
    ("x-y", "x y"),
    ("x != 1", "x = 1"),
    ("x >= 1", "x > 1"),
    ("5!", "5"),
    ("n!", "n"),
    ("(a+b)/c", "a+b/c"),
    ("(0, 1]", "[0, 1)"),
    ("{1, 2}", "(1, 2)"),
    ("(1,2)", "(1.2)"),
    ("f'(x)", "f(x)"),
    ("2*x*y", "2xy"),
    ("x**2", "x*2"),
    ("__init__", "init"),
    ("log (x)", "log"),
    ("a + b", "+ b"),
    ("3.10", "3.1"),
    ("Python 3.10", "Python 3.1"),
    ("0.5", "50%"),
    ("5", "5%"),
    ("5", "5M"),
    ("1.500 €", "1,5 €"),
    ("02134", "2134"),
    ("O-", "O"),
    ("C#", "C"),
]


def match_answer_to_targets(question, targets, answer, choices=()):
    return match_answer(Question(question, tuple(targets.split("|")), "", choices=choices), answer)


@pytest.mark.parametrize(
    ("expected", "cases"),
    [("right", RIGHT_CASES), ("wrong", WRONG_CASES), ("unclear", UNCLEAR_CASES)],
)
def test_mark_returns_expected_label(expected, cases):
    assert [(*case, mark(*case)) for case in cases if mark(*case) != expected] == []


@pytest.mark.parametrize(
    ("forbidden_label", "cases"),
    [("wrong", NEVER_FINAL_WRONG_CASES), ("right", NEVER_FINAL_RIGHT_CASES)],
)
def test_final_match_never_has_the_incorrect_label(forbidden_label, cases):
    assert [
        case for case in cases if match_answer_to_targets(*case)[:2] == (forbidden_label, True)
    ] == []


@pytest.mark.parametrize(("first_text", "second_text"), DISTINCT_PAIRS)
def test_mark_distinguishes_texts_that_differ_in_symbols(first_text, second_text):
    for target, answer in (first_text, second_text), (second_text, first_text):
        assert mark(GENERIC_QUESTION, [target], answer) != "right"
        assert mark(GENERIC_QUESTION, [target], f"The answer is {target}.") == "right"


@pytest.mark.parametrize(
    ("question", "target", "answer", "is_final"),
    [
        (GENERIC_QUESTION, "42", "The answer is 41.", True),
        (GENERIC_QUESTION, "40", "41", True),
        ("How many days?", "30", "14 days", True),
        (GENERIC_QUESTION, "A", "(B)", True),
        (GENERIC_QUESTION, "yes", "No.", True),
        (GENERIC_QUESTION, "Lima", "Quito", False),
        (GENERIC_QUESTION, "Netherlands", "Holland", False),
        (GENERIC_QUESTION, "first", "1st", False),
        (GENERIC_QUESTION, "8.3", "8.3 million", False),
        (GENERIC_QUESTION, "8.3", "8,300,000", False),
        (GENERIC_QUESTION, "0.5", "50", False),
        (GENERIC_QUESTION, "30", "1 month", False),
        (GENERIC_QUESTION, "15-Mar-27", "March 15, 2027", False),
    ],
)
def test_mismatch_is_final_only_when_value_types_match(question, target, answer, is_final):
    answer_match = match_answer_to_targets(question, target, answer)
    assert (answer_match.label != "right", answer_match.is_final) == (True, is_final)


@pytest.mark.parametrize("suffix", [" Pilgrims Sunday", " unrest sierra", " or Quito", " is wrong"])
def test_right_answer_with_extra_words_is_not_right(suffix):
    cases = [
        (question, target, answer.rstrip(".!") + suffix) for question, target, answer in RIGHT_CASES
    ]
    assert [case for case in cases if mark(*case) == "right"] == []


@pytest.mark.parametrize(
    ("expected", "answers"),
    [
        ("right", ["B", "b.", "(B)", "**Mercury**", "B) Mercury", "The answer is B. Mercury"]),
        ("wrong", ["A", "Venus", "C. Mars", "Answer: C"]),
        ("unclear", ["A. Mercury", "A, B", "Not B", "Pluto", "2"]),
    ],
)
def test_option_is_selected_by_letter_or_text(expected, answers):
    choices = "Venus", "Mercury", "Mars"
    assert {
        match_answer_to_targets(GENERIC_QUESTION, "B", answer, choices).label for answer in answers
    } == {expected}


def test_option_is_unclear_when_its_text_is_another_option_letter():
    choices = "B", "A", "O"
    labels = [
        match_answer_to_targets(GENERIC_QUESTION, "A", answer, choices).label
        for answer in ("B", "A. B", "O")
    ]
    assert labels == ["unclear", "right", "wrong"]


def test_mark_accepts_a_list_and_rejects_blank_targets():
    assert mark(GENERIC_QUESTION, ["Warsaw", "Varsovia"], "Varsovia") == "right"
    for targets in [], ["?"], "a|":
        with pytest.raises(ValueError, match="a letter or a digit"):
            mark(GENERIC_QUESTION, targets, "a")


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ((GENERIC_QUESTION, "a", None), "answer"),
        ((None, "a", "a"), "question"),
        ((GENERIC_QUESTION, None, "a"), "solutions"),
        ((GENERIC_QUESTION, [42], "42"), "each solution"),
    ],
)
def test_mark_type_error_names_the_non_string_argument(arguments, name):
    with pytest.raises(TypeError, match=f"^{name} must be a string"):
        mark(*arguments)


def test_extract_answer_normalizes_short_answers():
    def extract_answers(question, *answers):
        return {extract_answer(Question(question, (), ""), answer) for answer in answers}

    assert extract_answers(
        CAPITAL_QUESTION, "Quito", "**quito**.", "The capital of Peru is Quito."
    ) == {"quito"}
    assert len(extract_answers(PRICE_QUESTION, "$5.50", "5.5 dollars")) == 1
    assert len(extract_answers(PLANET_QUESTION, "Mercury", "Venus", "5 kg", "5 g")) == 4
    assert extract_answers(CAPITAL_QUESTION, "Most people would tell you Quito.") == {None}


@pytest.mark.parametrize(
    "answer",
    [
        "9" * 5000,
        "9" * 4300 + "e99",
        "2" + " million" * 900,
        "1/0",
        "the " * 3000 + "8",
        "1." * 3000,
    ],
    ids=len,
)
def test_mark_handles_degenerate_answers(answer):
    assert mark(GENERIC_QUESTION, "8", answer) != "right"


def test_normalize_words_drops_only_case_accents_and_punctuation():
    assert normalize_words("¡García-Márquez!") == normalize_words("garcia marquez")
    texts = "3", "-3", "3.1", "C", "C++", "दिन", "दान"
    assert len(set(map(normalize_words, texts))) == len(texts)


def test_package_import_loads_no_optional_dependency():
    code = "import sys, decoding.protocol; print({'openai', 'pydantic', 'tqdm'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
