import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.crowds.imports.columns import read_judgement_table
from annotations.crowds.imports.files import to_judgements
from annotations.datasets.score_files import read_scores
from annotations.datasets.term_files import read_terms
from annotations.files import grid
from annotations.files.datasets import read_dataset
from annotations.files.grid import cell_text
from annotations.files.text import InputFile
from annotations.results.gain_files import read_gains
from annotations.review.notes import read_abbreviations, read_notes
from simplifier.errors import InputError
from tests.support.layouts import workbook
from tests.support.samples import as_csv

ROWS = [
    {"ID": "007", "ORIGINAL": 'Café, "au lait"; <5 mg', "REFERENCE": "Milky coffee.", "llm": "One.\nTwo."},
    {"ID": "8", "ORIGINAL": "Edema.", "REFERENCE": "Swelling.", "llm": ""},
]
CLEAN = as_csv(ROWS)


GRID = [list(ROWS[0]), *(list(row.values()) for row in ROWS)]
SAVED_AS = {
    "excel.csv": CLEAN.encode("utf-8-sig"),
    "ansi.csv": CLEAN.encode("cp1252"),
    "unicode.txt": as_csv(ROWS, delimiter="\t").encode("utf-16"),
    "semicolons.csv": ("sep=;\n" + as_csv(ROWS, delimiter=";")).encode(),
    "titled.csv": ("Pilot, March,,\n,,,\n" + CLEAN + ",,,\n\n").encode(),
    "typed.csv": CLEAN.replace("ID,ORIGINAL", " id , Original ").encode(),
    "pandas.csv": as_csv([{"": n} | row for n, row in enumerate(ROWS)]).encode(),
    "lines.jsonl": "\n\n".join(json.dumps({k: v for k, v in row.items() if v}) for row in ROWS).encode(),
    "book.xlsx": workbook([["About this file"]], [["Pilot"], [], *GRID]),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_a_table_reads_the_same(name):
    file = read_dataset(InputFile(name, SAVED_AS[name]))

    assert file.labels == ["007", "8"]
    assert file.originals == ['Café, "au lait"; <5 mg', "Edema."]
    assert file.references == {"REFERENCE": ["Milky coffee.", "Swelling."]}
    assert file.systems == {"llm": ["One.\nTwo.", None]}


CELLS = st.text("ab é😀\"',;|\t\n<=", min_size=1).map(cell_text).filter(lambda cell: cell and cell_text(cell) == cell)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives_any_separator(rows, delimiter):
    data = as_csv([{"ORIGINAL": a, "out": b} for a, b in rows], delimiter=delimiter).encode()
    file = read_dataset(InputFile("t.csv", data), {"out": "system"})
    assert list(zip(file.originals, file.systems["out"], strict=True)) == rows


@given(st.binary() | st.text('ORIGINAL,ID\n"{}[]:\t').map(str.encode), st.sampled_from(["csv", "jsonl", "txt"]))
def test_any_bytes_are_read_or_refused_with_the_files_name(data, suffix):
    try:
        assert all(read_dataset(InputFile(f"t.{suffix}", data)).originals)
    except InputError as error:
        assert f"t.{suffix}" in str(error)


@pytest.mark.parametrize(
    ("name", "text", "originals"),
    [
        ("t.txt", 'One, two; "three\n\nID, please.\r\n', ['One, two; "three', "ID, please."]),
        ("t.txt", "One.\nOriginal\nTwo.", ["One.", "Original", "Two."]),
        ("t.csv", 'ORIGINAL\n"One, two"\nThree; four\n', ["One, two", "Three; four"]),
        ("t.csv", "sentence\nOne.\nTwo.\nThree; four.\n", ["One.", "Two.", "Three; four."]),
        ("t.txt", "Heparin 5,000 units\nHb 9,8 g/dl", ["Heparin 5,000 units", "Hb 9,8 g/dl"]),
        ("t.txt", "\tAn indented line.\n\tAnother one.", ["An indented line.", "Another one."]),
        ("t.txt", "[1] Edema, left.\n[2] Pain, right.", ["[1] Edema, left.", "[2] Pain, right."]),
        ("t.txt", "Edema, left\nPain, right\nRash, mild", ["Edema, left", "Pain, right", "Rash, mild"]),
        ("t.csv", "ORIGINAL\nOne, two\nThree, four\n", ["One, two", "Three, four"]),
        ("t.tsv", 'ORIGINAL\tout\n"Dizzy\tx\nTwo\ty\nScar of 2"\tz\n', ['"Dizzy', "Two", 'Scar of 2"']),
        ("t.tsv", 'ORIGINAL\tout\n"Stop" he said\tx\n', ['"Stop" he said']),
    ],
)
def test_punctuation_in_sentences_is_not_taken_for_structure(name, text, originals):
    assert read_dataset(InputFile(name, text.encode())).originals == originals


def test_columns_get_roles_by_name_content_or_choice():
    data = b'{"text": "A.", "references": ["B.", "C."], "score": 0.5, "ward": "ICU", "out": "D."}'
    file = read_dataset(InputFile("t.jsonl", data), {"TEXT": "original", "ward": "note"})
    assert file.references_by_sentence() == [["B.", "C."]]
    assert (list(file.notes), list(file.systems)) == (["score", "ward"], ["out"])


BAD = [
    ("t.csv", b"", "t.csv is empty"),
    ("t.csv", b"ORIGINAL,a\n", "header but no rows"),
    ("t.csv", b"ID,n\n1,2\n", "ORIGINAL is missing"),
    ("t.csv", b"n,kind,text\n1,original,x\n2,rewrite,y\n", "the column kind does not clearly read like rewrites"),
    ("t.csv", b"x,y\nHe has edema.,He has swelling.\n", "these could each be the original: x, y"),
    ("t.csv", b"ORIGINAL,a,A\nx,y,z\n", "column A is repeated"),
    ("t.jsonl", b'{"ORIGINAL": "x", "a": "y", "a": "z"}', "line 1: the column a is repeated"),
    ("t.csv", b"ID,ORIGINAL\n1,x\n\n1,y\n", "row 4, column ID: duplicate ID 1, first used in row 2"),
    ("t.csv", b"ID,ORIGINAL\n1, \n", "row 2, column ORIGINAL is blank"),
    ("t.csv", b"\x89PNG\r\n\x1a\n\x00\x00", "binary file"),
    ("t.xlsx", b"PK\x03\x04broken", "can't be read as an xlsx"),
    ("t.csv", b"ORIGINAL,a\nx," + b"y" * 10_000_000, "row 2, column a: the cell is too long"),
    ("t.csv", b"ORIGINAL,a\nx,y,z\n", "row 2 has 3 cells"),
    ("t.csv", b"ORIGINAL,a,b\nx,y\n", "row 2 has 2 cells"),
    ("t.csv", b'ORIGINAL,a\n"x,y\nz,w\n', "row 2: a quotation mark is not closed"),
    ("t.tsv", b'ORIGINAL\ta\n"x, y"\t"one ""two"""\nz\t"w\n', "row 3: a quotation mark is not closed"),
    ("t.csv", b"ORIGINAL,,a\nx,x,x\n", "column 2 has text but no name"),
    ("t.csv", b"ORIGINAL,a,A (reference)\nx,x,x\n", "the column A is repeated"),
    ("t.jsonl", json.dumps({"REF": [1] * 201}).encode(), "limit of 200 columns"),
    ("t.csv", b"ORIGINAL,copy\nx,x\n", "copy baseline"),
    ("t.jsonl", b'{"ORIGINAL": "x"}\n{"ORIGINAL": ', "line 2 is not a whole JSON object"),
    ("t.jsonl", b'{"ORIGINAL": "\\ud83d"}', "U\\+D83D"),
    ("t.jsonl", b"[" * 100_000, "nested too deeply"),
    ("t.xlsx", workbook([["ORIGINAL"], ["#NAME?"]]), "cell A2 shows the spreadsheet error"),
    ("t.xlsx", workbook(GRID, GRID), "several sheets"),
]


@pytest.mark.parametrize(("name", "data", "cause"), BAD, ids=[case[2] for case in BAD])
def test_bad_tables_are_refused_with_the_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(InputFile(name, data))


def test_a_sentence_that_only_other_systems_have_is_missing_and_counts_as_unchanged():
    gains = read_gains(InputFile("t.csv", b"SYSTEM,SENTENCE,WORKER,VERDICT\na,1,w,S\na,2,,U\n'+b,1,w,S\n"))
    systems = gains.results()["systems"]
    assert systems["a"] == systems["+b"]
    assert (systems["a"]["sg"], systems["a"]["U"], gains.missing) == (0.5, 1, {"a": 0, "+b": 1})


def test_counts_may_have_thousands_separators():
    gains = read_gains(InputFile("t.csv", b"system;s;f;e;n;u\nHuman;1.730;273;904;40;4 053\n"), 7)
    assert gains.counts["Human"]["sg"] == (1730 - 273) / 7000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SYSTEM,S,F,E,N\na,1,1,1,1", "column U is missing"),
        ("SYSTEM,S,F,E,N,U\na,1,-1,1,1,1", "row 2, column F: -1 is not a count"),
        ("SYSTEM,S,F,E,N,U\na,1.5,1,1,1,1", "not a count"),
        ("SYSTEM,SENTENCE,WORKER,VERDICT\na,1,w,X", "X is not one of"),
        ("SYSTEM,SENTENCE,WORKER,VERDICT\na,1,w,S\na,1,w,F", "row 3, column WORKER: w judges this output twice"),
        ("SYSTEM,SENTENCE,WORKER,VERDICT\na,1,w,S\na,1,,U", "both unchanged and judged"),
        ("SYSTEM,SENTENCE,WORKER,VERDICT,SIMULATED\na,1,w,S,true\na,1,v,S,false", "can't mix"),
    ],
)
def test_bad_gain_files_are_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_gains(InputFile("t.csv", text.encode()), 7)


def test_a_system_spelt_in_two_letter_cases_is_one():
    gains = read_gains(InputFile("t.csv", b"SYSTEM,SENTENCE,WORKER,VERDICT\nllm,1,w,S\nLLM,2,w,S\n"))
    assert {name: each["S"] for name, each in gains.results()["systems"].items()} == {"llm": 2}


@pytest.mark.parametrize(
    ("cells", "read"),
    [
        (("1.200", "3"), [1.2, 3]),
        (("1,200", "0,5"), [1.2, 0.5]),
        (("1,200", "3"), None),
        (("1,200", "0.5"), None),
        (("1.200", "0,5"), None),
    ],
)
def test_a_score_that_could_be_thousands_is_not_guessed(cells, read):
    data = "SYSTEM;ID;rank\nllm;1;{}\nllm;2;{}\n".format(*cells).encode()
    if read:
        assert read_scores(InputFile("t.csv", data), ["llm"], ["1", "2"]) == {"rank": {"llm": read}}
    else:
        with pytest.raises(InputError, match=r"row 2, column rank: 1.200 could be 1200"):
            read_scores(InputFile("t.csv", data), ["llm"], ["1", "2"])


def judgements(name, data):
    return [
        (each.worker, each.texts) for each in to_judgements(read_judgement_table(InputFile(name, data)), {}, {}).records
    ]


TEXT = 'Tomó café, "con leche"; 5 µg más'
IMPORTERS = {
    "terms": (lambda *file: read_terms(InputFile(*file)).terms, {"term": "NA", "replacement": TEXT}, [("NA", TEXT)]),
    "abbreviations": (
        lambda *file: read_abbreviations(InputFile(*file)),
        {"ABBREVIATION": "NA", "EXPANSION": TEXT},
        {"NA": [TEXT]},
    ),
    "notes": (
        lambda *file: read_notes([InputFile(*file)])[0][:2],
        {"ID": "007", "TEXT": f"{TEXT}\nnull"},
        ("007", f"{TEXT}\nnull"),
    ),
    "judgements": (
        judgements,
        {"WORKER": "007", "ORIGINAL": TEXT, "CANDIDATE": "Nil", "VERDICT": "S"},
        [("007", (TEXT, "Nil"))],
    ),
    "scores": (
        lambda *file: read_scores(InputFile(*file), [TEXT], ["7", "007"]),
        {"SYSTEM": TEXT, "ID": "007", "1st": "0,5"},
        {"1st": {TEXT: [None, 0.5]}},
    ),
    "gain": (
        lambda *file: {name: each["sg"] for name, each in read_gains(InputFile(*file)).counts.items()},
        {"SYSTEM": TEXT, "S": "3", "F": "1", "E": "0", "N": "0", "U": "0"},
        {TEXT: 0.5},
    ),
}


@pytest.mark.parametrize("importer", IMPORTERS)
def test_every_importer_reads_what_spreadsheets_save(importer):
    read, row, expected = IMPORTERS[importer]
    typed = {f" {name.lower()} ": cell for name, cell in row.items()}
    for encoding, delimiter in (("utf-8-sig", ","), ("cp1252", ";"), ("utf-16", "\t")):
        blank = delimiter * (len(row) - 1) + "\r\n"
        text = f"Pilot{blank}{blank}{as_csv([typed], delimiter=delimiter)}{blank}"
        assert read("t.csv", text.encode(encoding)) == expected
    assert read("t.xlsx", workbook([["Pilot"], [], list(typed), list(row.values())])) == expected


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
@pytest.mark.parametrize(("limit", "most", "cause"), [("MAX_ROWS", 50, "50 rows"), ("MAX_CELLS", 100, "100 cells")])
def test_a_table_is_read_at_a_limit_and_refused_past_it(monkeypatch, suffix, limit, most, cause):
    def saved(count):
        rows = [{"ORIGINAL": "a", "out": "b"}] * count
        if suffix == "xlsx":
            return workbook([list(rows[0]), *(list(row.values()) for row in rows)])
        return (as_csv(rows) if suffix == "csv" else "\n".join(map(json.dumps, rows))).encode()

    monkeypatch.setattr(grid, limit, most)
    assert len(read_dataset(InputFile(f"t.{suffix}", saved(50))).originals) == 50
    with pytest.raises(InputError, match=f"limit of {cause}"):
        read_dataset(InputFile(f"t.{suffix}", saved(51)))
