"""Tests for loading question datasets from CSV, JSON and Excel files.

A question's targets are its accepted answers, separated by | in a cell. The questions in one group
are variants of each other.
"""

import json
import subprocess
import sys
import zipfile
from collections import Counter
from datetime import datetime, time
from itertools import compress

import openpyxl
import pytest

from decoding.protocol.config import FEW_SHOT_PROMPT
from decoding.protocol.dataset import MAX_BYTES, load_dataset
from decoding.protocol.errors import ProtocolError
from decoding.protocol.question import compute_held_out_mask
from decoding.protocol.scoring.tokens import normalize_words
from decoding.protocol.text import hash_text
from docs._analysis.recording import DATASET_PATH
from tests.protocol.fake_server import get_prompt, make_response


@pytest.fixture
def load_content(tmp_path):
    def write_and_load(content):
        path = tmp_path / "questions"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_dataset(path)

    return write_and_load


@pytest.fixture
def logged_warnings(monkeypatch):
    messages = []
    monkeypatch.setattr("decoding.protocol.dataset.logger.warning", messages.append)
    return messages


def dump_json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def save_workbook(path, rows):
    """Save `rows` in a workbook's second worksheet, with 0.25 formatted as a percentage."""
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes on this workbook"])
    worksheet = workbook.create_sheet()
    for row in rows:
        worksheet.append(row)
    for cell in worksheet["B"]:
        if cell.value == 0.25:
            cell.number_format = "0%"
    workbook.save(path)
    return path


def read_targets(path):
    return [list(question.targets) for question in load_dataset(path)]


CANONICAL_CSV = (
    'question,answer\n"¿Capital, hoy, de Perú?",Lima\n¿Quién pintó “eso”?,Dalí|Salvador Dalí\n'
)
SPANISH_CSV = (
    "pregunta;respuesta\r\n¿Capital, hoy, de Perú?;Lima\r\n¿Quién pintó “eso”?;Dalí|Salvador Dalí"
)
EXPECTED_QUESTIONS_AND_TARGETS = [
    ("¿Capital, hoy, de Perú?", ("Lima",)),
    ("¿Quién pintó “eso”?", ("Dalí", "Salvador Dalí")),
]
# Encodings and formats of the same two questions.
FILE_VARIANTS = {
    "canonical": CANONICAL_CSV,
    "Windows-1252": SPANISH_CSV.encode("cp1252"),
    "Mac Roman": SPANISH_CSV.encode("mac-roman"),
    "BOM": SPANISH_CSV.encode("utf-8-sig"),
    "UTF-16": SPANISH_CSV.replace(";", "\t").encode("utf-16"),
    "carriage returns": CANONICAL_CSV.replace("\n", "\r"),
    "letter case": CANONICAL_CSV.replace("question,answer", " QUESTION , Answer"),
    "empty rows": SPANISH_CSV.replace("\r\n", "\r\n;\r\n\r\n"),
    "title": f'Banco, "2026";\r\n;\r\n{SPANISH_CSV}',
    "empty columns": "\n".join(f";{line};;" for line in SPANISH_CSV.splitlines()),
    "repeated header": CANONICAL_CSV.replace("Lima\n", "Lima\nquestion,answer\n"),
    "spaces": CANONICAL_CSV.replace("|", " | ").replace(",Lima", ", Lima\u00a0"),
    "decomposed accents": CANONICAL_CSV.replace("í", "i\u0301"),
    "JSON array": json.dumps(
        [
            {"question": question, "answer": targets}
            for question, targets in EXPECTED_QUESTIONS_AND_TARGETS
        ],
        indent=1,
    ),
    "JSON Lines": dump_json_lines(
        *(
            {"question": question, "answer": targets}
            for question, targets in EXPECTED_QUESTIONS_AND_TARGETS
        )
    ),
}


@pytest.mark.parametrize("variant", FILE_VARIANTS)
def test_file_variants_load_identical_questions(load_content, variant):
    assert [
        (question.text, question.targets) for question in load_content(FILE_VARIANTS[variant])
    ] == EXPECTED_QUESTIONS_AND_TARGETS


@pytest.mark.parametrize(
    ("encoding", "texts"),
    [
        ("cp1251", ["Какая река самая длинная в Европе?", "Кто написал роман о войне и мире?"]),
        ("cp1250", ["Która rzeka płynie przez Kraków?", "Gdzie leży źródło Wisły, wiesz może?"]),
        ("gbk", ["中国的首都是哪个城市？", "世界上最长的河流是什么？"]),
    ],
)
def test_legacy_encodings_are_decoded(load_content, encoding, texts):
    content = "question;answer\n" + "".join(f"{text};1\n" for text in texts)
    assert [question.text for question in load_content(content.encode(encoding))] == texts


def test_workbook_cells_are_read_as_displayed(tmp_path):
    values = [3, 0.1 + 0.2, 0.25, True, datetime(2027, 3, 15), time(17, 30), "a|b", "#N/A"]
    rows = [
        ["Title"],
        [],
        ["Question", "Answer"],
        *([f"q\n {index}", value] for index, value in enumerate(values)),
    ]
    questions = load_dataset(save_workbook(tmp_path / "q.xlsx", rows))
    # The row whose answer is the error value #N/A is skipped.
    expected = ["3", "0.3", "25%", "true", "2027-03-15", "17:30", "a|b"]
    assert ["|".join(question.targets) for question in questions] == expected
    assert questions[0].text == "q\n 0"


PUBLIC_DATASET_LAYOUTS = {
    "SimpleQA": "metadata,problem,answer\n\"{'topic': 'Art', 'urls': ['a']}\",Who?,Dalí|Dali\n,Q,A",
    "TruthfulQA": "Type,Question,Best Answer,Correct Answers,Incorrect Answers\n"
    "x,Who?,Dalí,Dalí; Dali;,Miró; Goya\nx,Q,A,A,B",
    "Python list": "query,answers\nWho?,\"['Dalí', 'Dali']\"\nQ,A",
    "NumPy array": "question,answer\nWho?,['Dalí' 'Dali']\nQ,A",
    "JSON list": 'question,answer\nWho?,"[""Dal\\u00ed"", ""Dali""]"\nQ,A',
    "solution and answer": "problem,solution,answer\nWho?,It is so.,Dalí|Dali\nQ,So.,A",
}


@pytest.mark.parametrize("layout", PUBLIC_DATASET_LAYOUTS)
def test_public_dataset_layouts_are_loaded(load_content, layout):
    questions = [
        (question.text, question.targets)
        for question in load_content(PUBLIC_DATASET_LAYOUTS[layout])
    ]
    assert questions == [("Who?", ("Dalí", "Dali")), ("Q", ("A",))]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ('"Ana; then Eva"', "Ana; then Eva"),
        ('"[0, 1]"', "[0, 1]"),
        ('"|x|"', "|x|"),
        ('"P(A|B)"', "P(A|B)"),
        ("3.10", "3.10"),
        ("0", "0"),
        ("false", "false"),
        (r'"5 * 300 = <<5*300=1500>>1,500 | so:\n#### 1,500"', "1,500"),
    ],
)
def test_json_answer_is_one_target(load_content, answer, expected):
    questions = load_content(
        "".join(f'{{"question": "{text}", "answer": {answer}}}\n' for text in "ab")
    )
    assert questions[0].targets == (expected,)


QUESTION = "Which is a fish?"
OPTIONS = ["Cat", "Cod", "Cow"]
MULTIPLE_CHOICE_LAYOUTS = {
    "letter columns": f"question,A,B,C,answer\n{QUESTION},Cat,Cod,Cow,B\nQ,x,y,,(a)",
    "index from 0": f"question,choice0,choice1,choice2,answer\n{QUESTION},Cat,Cod,Cow,1\nQ,x,y,z,0",
    "index from 1": f"question,Option1,Option2,Option3,label\n{QUESTION},Cat,Cod,Cow,2\nQ,x,y,z,3",
    "text": f"pregunta,opción_b,opción_a,opción_c,respuesta\n{QUESTION},Cod,Cat,Cow,cod\nQ,x,y,z,z",
    "list in a cell": f'question,choices,answer\n{QUESTION},"{OPTIONS}",B. Cod\nQ,x|y,A',
    "unmatched parenthesis": f"question,choices,answer\n{QUESTION},Cat|Cod|Cow,B\nQ,a) x|b) y,A",
    "no header": f"{QUESTION},Cat,Cod,Cow,B\nQ,x,y,z,A",
    "JSON list": dump_json_lines(
        {"question": QUESTION, "choices": OPTIONS, "answer": 1},
        {"question": "Q", "choices": [1, 0], "answer": 0},
    ),
    "JSON object": dump_json_lines(
        {"question": QUESTION, "choices": {"text": OPTIONS, "label": [*"ABC"]}, "answerKey": "B"},
        {"question": "Q", "choices": {"A": "x", "B": "y"}, "answerKey": "A"},
    ),
}


@pytest.mark.parametrize("layout", MULTIPLE_CHOICE_LAYOUTS)
def test_multiple_choice_options_are_appended_and_targets_become_letters(load_content, layout):
    question, _ = load_content(MULTIPLE_CHOICE_LAYOUTS[layout])
    assert (question.prompt, question.targets) == (f"{QUESTION}\nA. Cat\nB. Cod\nC. Cow", ("B",))


def test_target_is_looked_up_in_the_option_labels_of_its_row(load_content):
    records = [
        {"question": labels, "choices": {"text": ["2", "x"], "label": [*labels]}, "answerKey": key}
        for labels, key in [("AB", "A"), ("12", "2"), ("BA", "A")]
    ]
    questions = load_content(dump_json_lines(*records))
    assert [question.targets for question in questions] == [("A",), ("B",), ("B",)]


def test_numeric_targets_match_option_text_when_invalid_as_indices(load_content):
    questions = load_content("question,A,B,answer\na,2,1,1\nb,7,9,9")
    assert [question.targets for question in questions] == [("B",), ("B",)]


INVALID_FILES_BY_MESSAGE = {
    "got 'item, reply'": "item,reply\nx,y\n",
    "columns question and answer": "",
    "got 'text, gold'": '{"text": "a", "gold": ["b"]}\n',
    "line 2: expected one JSON object per line": '{"question": "a", "answer": "b"}\n{"question"',
    "line 1: expected one JSON object per line": '# Mine\n{"question": "a", "answer": "b"}',
    # The signature of a legacy .xls file.
    "other binary data": b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500),
    # The signature of a ZIP archive, with no valid content.
    "cannot read it as an .xlsx workbook": b"PK\x03\x04 and no more",
    "line 4: this line is not in UTF-8": CANONICAL_CSV.encode()
    + "¿Qué año?,1492\n".encode("cp1252"),
    "expected one answer column": "question,answer,respuesta\n",
    "a column named group": "question,answer,context\nWho?,b,first\nWho?,d,second\n",
    "line 2: check the quotes": 'question,answer\n"a,b\nc,d\n',
    "3 of 5 rows are unusable": "question,answer\na,b\nc,d\ne,\nf,\ng,\n",
    "indices from 0 or indices from 1": "question,A,B,C,answer\na,x,y,z,1\nb,x,y,z,2",
    "the options' text or indices from 1": "question,A,B,answer\na,2,1,1\nb,1,2,2",
    "limit of 5,000": "question,answer\n" + "".join(f"{index},a\n" for index in range(5001)),
}


@pytest.mark.parametrize("message", INVALID_FILES_BY_MESSAGE)
def test_invalid_file_is_rejected_with_its_cause(load_content, message):
    with pytest.raises(ProtocolError, match=message):
        load_content(INVALID_FILES_BY_MESSAGE[message])


INVALID_ROWS_BY_MESSAGE = {
    "the question is empty": ",c",
    "the answer has no letter or digit": "e,---",
    "it repeats the question of line 2": "a,x",
    "expected at most 5 cells, got 6": "Who, then?,b,c,d,e",
    # An unquoted comma splits a cell in two.
    "splits 'In Spain, what": "In Spain, what is the capital?,Madrid",
    "splits 'Smith, John": "Who?,Smith, John",
    "splits '8,848": "How high?,8,848",
    "the answer 'E' matches no option": "e,E,,x,y",
    "option number 1 is empty": "e,B,,,y",
}


@pytest.mark.parametrize("message", INVALID_ROWS_BY_MESSAGE)
def test_invalid_row_is_logged_and_skipped(load_content, logged_warnings, message):
    questions = load_content(
        f"question,answer,group,A,B\na,b\n{INVALID_ROWS_BY_MESSAGE[message]}\nc,d"
    )
    assert [question.text for question in questions] == ["a", "c"]
    assert logged_warnings[1].startswith("  line 3: ")
    assert message in logged_warnings[1]


@pytest.mark.parametrize(
    "row", ["Where?, Lima,peru", "Name it, Lima, peru", '"In Peru, where?",Lima,peru']
)
def test_space_after_delimiter_is_not_reported_as_split_cell(load_content, row):
    question, _ = load_content(f"question,answer,group\n{row}\nWho?,Ana")
    assert (question.targets, question.group) == (("Lima",), "peru")


def test_unused_columns_are_logged(load_content, logged_warnings):
    questions = load_content('id,,pregunta,respuesta,contexto,empty\n1,x,a,b,"c\r\n d",\n2,,e,f')
    assert [question.prompt for question in questions] == ["c\n d\n\na", "e"]
    assert logged_warnings == ["These columns are not used: id, (no name)."]


def test_question_is_previewed_and_sent_with_whitespace_preserved(run_evaluation, cli, server):
    questions = ["  if x:\n\ty  = 1\n\nprint(y)", "  if x:\n\ty  = 1\n\n\tprint(y)"]
    server.on_request = lambda _: (401, {})
    assert run_evaluation(rows=[f'"{question}",1|one' for question in questions]) == 1
    assert "The first is: if x:" in cli.stderr
    assert "Its solutions: ['1', 'one']" in cli.stderr
    server.on_request = lambda _: None  # restores the default responses
    assert run_evaluation(rows=[f'"{question}",1' for question in questions]) == 0
    assert set(map(get_prompt, server.question_request_bodies)) == set(questions)


@pytest.mark.parametrize("answer", ["B", "Cod"])
def test_perfect_model_scores_full_accuracy_on_multiple_choice(run_evaluation, cli, server, answer):
    server.on_question = lambda body: make_response(answer if "B. Cod" in get_prompt(body) else "?")
    assert run_evaluation(rows=["q,Cat,Cod,B", "q,Cow,Cod,Cod"], header="question,A,B,answer") == 0
    assert cli.get_accuracy_range("greedy") == [1, 1]


def write_sparse_file(path):
    with path.open("wb") as file:
        file.truncate(200 * MAX_BYTES)


def write_zip_bomb(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open("xl/sharedStrings.xml", "w") as member,
    ):
        member.write(bytes(2 * MAX_BYTES))


def write_sparse_workbook(path):
    """Write a small file with 700 rows that each have one cell, in column 16,000."""
    save_workbook(path, [["question", "answer"], *[{16_000: "x"}] * 700])


@pytest.mark.skipif(sys.platform != "linux", reason="RLIMIT_DATA is enforced only on Linux")
@pytest.mark.parametrize("write_file", [write_sparse_file, write_zip_bomb, write_sparse_workbook])
def test_oversized_file_is_rejected_under_a_memory_limit(tmp_path, write_file):
    write_file(path := tmp_path / "q.xlsx")
    code = (
        "import os, resource; os.environ['OPENBLAS_NUM_THREADS'] = '1';"
        "resource.setrlimit(resource.RLIMIT_DATA, (300_000_000,) * 2);"
        "from decoding.protocol.cli import main; raise SystemExit(main())"
    )
    command = [sys.executable, "-c", code, "run", path, "--model=m"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert result.returncode == 1
    assert result.stderr.endswith(f"larger than the limit of {MAX_BYTES:,} bytes\n")


def test_site_dataset_is_bilingual_and_prompts_contain_no_target():
    questions = load_dataset(DATASET_PATH)
    # Each group has one question in each language. Spanish questions contain "¿".
    assert set(
        Counter((question.group, "¿" in question.text) for question in questions).values()
    ) == {1}
    assert (
        len({(question.group, question.targets) for question in questions})
        == len(questions) / 2
        >= 100
    )
    for question in questions:
        assert question.text not in FEW_SHOT_PROMPT
        for target in question.targets:
            assert f" {normalize_words(target)} " not in f" {normalize_words(question.text)} "


def test_site_held_out_split_is_fixed_and_independent_of_row_order():
    """The expected hash identifies the preregistered set of held-out groups."""
    for questions in load_dataset(DATASET_PATH), load_dataset(DATASET_PATH)[::-1]:
        groups = [
            question.group for question in compress(questions, compute_held_out_mask(questions))
        ]
        assert len(groups) == 2 * len(set(groups)) == len(questions) / 2
        assert hash_text(" ".join(sorted(set(groups)))).startswith("1f068572527fc2f2")


@pytest.mark.parametrize(("value", "number_format"), [(0.15, "0%"), (15, '0"%"'), (15, "0\\%")])
def test_workbook_percentage_is_read_as_displayed(tmp_path, value, number_format):
    workbook = openpyxl.Workbook()
    workbook.active.append(["question", "answer"])
    workbook.active.append(["What rate?", value])
    workbook.active.append(["Which city?", "Lima"])
    workbook.active["B2"].number_format = number_format
    workbook.save(tmp_path / "questions.xlsx")
    assert read_targets(tmp_path / "questions.xlsx") == [["15%"], ["Lima"]]


def test_long_comment_banner_above_the_header_is_skipped(tmp_path):
    path = tmp_path / "questions.csv"
    path.write_text("#" * 80 + "\nquestion,answer\nWhere?,Lima\nWho?,Ada\n", encoding="utf-8")
    assert read_targets(path) == [["Lima"], ["Ada"]]
