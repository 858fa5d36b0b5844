"""Datasets in the layouts that people have them in, and the roles that their columns get."""

import io
import json
import random
import unicodedata

import pyarrow
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from annotations.corpora.files import read_corpus_file
from annotations.crowds.imports.columns import read_judgement_table
from annotations.crowds.imports.files import to_judgements
from annotations.datasets.score_files import read_scores
from annotations.files.datasets import as_one_file, read_dataset, read_dataset_table
from annotations.files.roles import guess_roles
from annotations.files.text import InputFile, Reading, read_lines
from annotations.results.gain_files import read_gains
from annotations.review.notes import read_notes
from simplifier.errors import InputError
from tests.support.corpora import zipped
from tests.support.layouts import FREE, ORIGINALS, REWRITES, as_lines, docx, paragraphs, workbook
from tests.support.samples import as_csv

RECORDS = [{"source": a, "prediction": b} for a, b in zip(ORIGINALS, REWRITES, strict=True)]
PAIRS = [list(each.values()) for each in RECORDS]


def file(name, contents, **reading):
    return InputFile(name, contents.encode() if isinstance(contents, str) else contents, Reading(**reading))


def table_of(columns):
    return file("t.csv", as_csv([dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]))


def roles_of(columns):
    return [str(each.role) for each in guess_roles(read_dataset_table(table_of(columns)))]


def as_parquet(records):
    parquet.write_table(pyarrow.Table.from_pylist(records), data := io.BytesIO())
    return data.getvalue()


def tabbed(rows):
    return "\n".join("\t".join(map(str, row)) for row in rows)


LAYOUTS = {
    "array.json": json.dumps(RECORDS, indent=2),
    "array.jsonl": json.dumps(RECORDS),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}, indent=1),
    "columns.json": json.dumps({"source": ORIGINALS, "prediction": REWRITES}),
    "pandas.json": json.dumps({"source": dict(enumerate(ORIGINALS)), "prediction": dict(enumerate(REWRITES))}),
    "split.json": json.dumps({"columns": ["source", "prediction"], "index": [0, 1, 2, 3], "data": PAIRS}),
    "keyed.json": json.dumps({f"s{n}": each for n, each in enumerate(RECORDS)}),
    "lists.json": json.dumps(PAIRS),
    "nested.json": json.dumps([each | {"meta": {"ward": "ICU"}, "spans": [{"at": [1, 2]}]} for each in RECORDS]),
    "hub.parquet": as_parquet([each | {"score": float("nan"), "__index_level_0__": 7} for each in RECORDS]),
    "<stdin>": as_csv(RECORDS),
    "tabs.txt": tabbed([["complex", "simple"], *PAIRS]),
    "long.tsv": tabbed([["Original sentence from the note", "Simplified by our model with a prompt"], *PAIRS]),
    "r.tsv": tabbed([["source", "prediction"], *([n, *pair] for n, pair in enumerate(PAIRS, 1))]),
    "summed.tsv": tabbed([["ORIGINAL", "ours", "FKGL"], *([*pair, 5] for pair in PAIRS), ["Average", "", 5]]),
    "nested.zip": zipped(
        {
            f"{at}/{n}.txt": pair[side]
            for side, at in enumerate(("source", "outputs/ours"))
            for n, pair in enumerate(PAIRS)
        }
    ),
    "bare.txt": tabbed(PAIRS),
    "bare.tsv": tabbed([n, *pair] for n, pair in enumerate(PAIRS)),
    "bare.csv": as_csv(RECORDS).partition("\n")[2],
    "titled.tsv": "Pilot\n" + tabbed(PAIRS),
    "bare.xlsx": workbook(PAIRS),
    "merged.xlsx": workbook([["ORIGINAL", "Systems", None], [None, "ours", "BLEU"], *([*each, 1] for each in PAIRS)]),
    "heading.csv": "Texts,,Scores\n" + as_csv([each | {"BLEU": 1} for each in RECORDS]),
    "groups.csv": "Data,Ours,,Theirs\n"
    + tabbed([["text", "output", "score", "score"], *([*p, 1, 2] for p in PAIRS)]).replace("\t", ","),
    "zipped.zip": zipped({"data/t.csv": as_csv(RECORDS), "README.md": "About"}),
    "lines.zip": zipped({"b.txt": as_lines(REWRITES), "x.complex": as_lines(ORIGINALS) + "\n\n"}),
    "folders.zip": zipped(
        {f"set/originals/{n}.txt": text for n, text in enumerate(ORIGINALS, 8)}
        | {f"set/ours/{n}.docx": docx(paragraphs(text)) for n, text in enumerate(REWRITES, 8)}
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_gives_the_same_originals_and_one_system(name):
    dataset = read_dataset(file(name, LAYOUTS[name]))
    assert (dataset.originals, list(dataset.systems.values()), dataset.references) == (ORIGINALS, [REWRITES], {})


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("Sentence ID", ["2", "4", "6", "8"], "id"),
        ("Sentence ID", ["2", "2", "6", "8"], "note"),
        ("Who", ["Ann Example", "Bo Sample", "Cy Dummy", "Di Trial"], "note"),
        ("Hospital no", ["X-1001", "X-1002", "X-1003", "X-1004"], "note"),
        ("Clinic", ["Renal", "Renal", "Chest", "Chest"], "note"),
        ("model", ["gpt-4"] * 4, "note"),
        ("task", ["Rewrite this for a patient who is twelve."] * 4, "note"),
        ("p", [f"Put in plain words: {text}" for text in ORIGINALS], "note"),
        ("Comments", REWRITES, "note"),
        ("Diagnosis", ["edema", "dysuria", "abscess", "anemia"], "note"),
        ("ppl", ["1.5e-07", "NA", "#DIV/0!", "3E+4"], "note"),
        ("seen", ["2026-01-02T10:00:00Z", "3/4/2026", "", "2026-01-02 10:00"], "note"),
        ("Late", [""] * 4, "note"),
        (
            "Aside",
            ["Ask the ward first.", "Seen twice this month.", "Do not share it.", "Call back on Monday."],
            "None",
        ),
        ("Context", [f"{text} {other}" for text, other in zip(ORIGINALS, FREE[::-1], strict=True)], "None"),
        ("x", [f"Name: Ann Example. MRN 4400{n}. {text}" for n, text in enumerate(REWRITES)], "None"),
        ("x", ["Edema of the left calf", "Dysuria since Monday", "Abscess on thigh", "Iron deficiency anemia"], "None"),
        ("x", [f"<rep>{a}<by>{b}</rep>" for a, b in PAIRS], "None"),
        ("t5", [f"Simplified: {text}" for text in ORIGINALS], "None"),
        ("gpt4_judge", [f"It is right that {text}" for text in REWRITES], "None"),
        ("Reference", [f"Example et al. (201{n})" for n in range(4)], "None"),
        ("patient_friendly", FREE, "system"),
        ("annotator_1", REWRITES, "system"),
        ("B", FREE, "system"),
        ("B", [" ".join(text.split()[:4]) for text in ORIGINALS], "system"),
        ("B", [*REWRITES[:3], "I can't help with that."], "system"),
        ("B", ORIGINALS, "system"),
        ("gold", REWRITES, "reference"),
        ("Terse (system)", ["1", "2", "3", "4"], "system"),
    ],
)
def test_a_column_is_a_system_only_if_it_reads_like_rewrites(name, cells, role):
    assert roles_of({name: cells, "ORIGINAL": ORIGINALS}) == [role, "original"]


@pytest.mark.parametrize(
    ("columns", "roles"),
    [
        ({"Ours": REWRITES, "SourceText": ORIGINALS}, "system original"),
        ({"source": ["wiki"] * 4, "simplified text": REWRITES, "text": ORIGINALS}, "note system original"),
        ({"document": ORIGINALS, "output": REWRITES}, "original system"),
        ({"ORIGINAL": ORIGINALS, "REFERENCE": FREE, "gold": REWRITES}, "original reference system"),
        (
            {"input": [f"Simplify: {each}" for each in ORIGINALS], "text": ORIGINALS, "out": FREE},
            "note original system",
        ),
        (
            {"source": [f"The Journal of Trials {n}" for n in "ABCD"], "text": ORIGINALS, "lay": FREE},
            "None original system",
        ),
        ({"notes": ORIGINALS, "gpt4": REWRITES, "human": FREE}, "original system system"),
        ({"first": ORIGINALS, "second": REWRITES}, "None None"),
        ({"text": ORIGINALS * 2, "model": [*"aaaabbbb"], "output": REWRITES + FREE}, "original None system"),
    ],
)
def test_the_original_is_found_by_its_name_or_asked_for(columns, roles):
    assert roles_of(columns) == roles.split()


def test_real_systems_are_recognised_and_other_rows_texts_are_not(shared_data):
    medeasi, chance = read_dataset(shared_data / "medeasi/train.tsv"), random.Random(0)
    pairs = list(zip(medeasi.originals, medeasi.systems["simple"], strict=True))
    for _ in range(20):
        originals, rewrites = zip(*chance.sample(pairs, 20), strict=True)
        columns = {"ORIGINAL": originals, "A": rewrites, "B": rewrites[5:] + rewrites[:5]}
        assert roles_of(columns) == ["original", "system", "None"]


@pytest.mark.parametrize("as_list", [repr, json.dumps, lambda texts: f"[{chr(10).join(map(repr, texts))}]"])
def test_a_list_of_references_in_one_cell_is_several_references(as_list):
    references = [[*pair] for pair in zip(REWRITES, FREE, strict=True)]
    saved = table_of({"original": ORIGINALS, "simplifications": list(map(as_list, references))})
    assert read_dataset(saved).references_by_sentence() == references


def test_a_column_can_be_given_its_role_by_position():
    dataset = read_dataset(
        file("t.tsv", tabbed(zip(FREE, ORIGINALS, strict=True))), {"1": "reference", "2": "original"}
    )
    assert (dataset.originals, dataset.references) == (ORIGINALS, {"Column 1": FREE})


def test_na_is_a_missing_value_wherever_a_value_may_be_missing():
    rows = [
        ["DOCUMENT", "ORIGINAL", "REFERENCE", "model"],
        ["NA", ORIGINALS[0], "#N/A", "nan"],
        ["a", "Nil.", "N/A", "None"],
    ]
    for saved in (file("t.tsv", tabbed(rows)), file("t.xlsx", workbook(rows))):
        dataset = read_dataset(saved, {"model": "system"})
        assert (dataset.references["REFERENCE"], dataset.systems["model"]) == ([None, "N/A"], [None, "None"])
        assert dataset.documents == ["", "a"]
    scores = workbook([["SYSTEM", "Sentence ID", "p"], ["a", 7, "#DIV/0!"], ["a", 3, 2e-7]])
    assert read_scores(file("t.xlsx", scores), ["a"], ["3", "7"]) == {"p": {"a": [2e-7, None]}}
    assert read_gains(file("t.csv", "SYSTEM,S,F,E,N,U\na,1e+05,0,0,0,3e+05")).counts["a"]["sg"] == 0.25
    votes = "SYSTEM,SENTENCE,WORKER,VERDICT,PAIR,STOPPED\n" + "".join(f"a,{n},w,S,NA,NA\n" for n in range(3))
    assert read_gains(file("t.csv", votes)).evidence.evaluation.pair_count == 3


def test_decomposed_accents_are_composed():
    text = "Tiene náuseas después."
    assert read_dataset(file("t.txt", unicodedata.normalize("NFD", text))).originals == [text]


@pytest.mark.parametrize("encoding", ["mac-roman", "cp1252"])
def test_an_ambiguous_encoding_is_named_and_can_be_chosen(encoding):
    text = "Her temperature was 38.5 °C, and she didn’t eat."
    guessed = file("t.csv", f'ORIGINAL\r\n"{text}"\r\n'.encode(encoding))
    assert read_dataset(guessed).originals == [text]
    assert read_lines(file("t.txt", ("No change.\n" * 9000 + text).encode(encoding)))[-1] == text
    assert "“°C”, “didn’t”" in guessed.reading.remarks[encoding]
    chosen = file("t.txt", "Боль".encode("cp1251"), encoding="Windows-1251")
    assert (read_lines(chosen), chosen.reading.remarks) == (["Боль"], {})


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff"), min_size=1))
def test_utf8_is_never_taken_for_anything_else(text):
    saved = file("t.txt", f"Text: {text}")
    assert (saved.text(), saved.reading.remarks) == (f"Text: {text}", {})


def test_a_sheet_is_chosen_by_name_or_number():
    book = workbook([["ORIGINAL"], ["First."]], [["ORIGINAL"], ["Second."]])
    for sheet in ("sheet2", "3"):  # The workbook's first sheet is empty.
        assert read_dataset(file("t.xlsx", book, sheet=sheet)).originals == ["Second."]


WORD = (
    "<w:p><w:r><w:t>Platelets 150 × 10</w:t></w:r>"
    '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>9</w:t></w:r><w:r><w:t>/L.</w:t><w:br/></w:r>'
    '<w:del><w:r><w:delText>Has</w:delText></w:r></w:del><w:ins><w:r><w:t xml:space="preserve">No </w:t></w:r></w:ins>'
    "<w:r><w:t>rash &lt;b&gt; 😀</w:t></w:r></w:p>"
    f"<w:tbl><w:tr><w:tc>{paragraphs('Temp')}</w:tc><w:tc>{paragraphs('37°C')}</w:tc></w:tr></w:tbl>"
)
RTF = (
    r"{\rtf1\ansi\ansicpg1252{\fonttbl{\f0 Arial;}}Platelets 150 \'d7 10{\super 9}/L.\line {\deleted Has}No rash <b> "
    r"\u-10179?\u-8704?\par{\pict " + "0a" * 100 + r"}\trowd Temp\cell 37\'b0C\cell\row}"
)


@pytest.mark.parametrize(
    "saved", [file("a.docx", docx(WORD)), file("a.rtf", RTF), file("a.txt", RTF)], ids=["docx", "rtf", "txt"]
)
def test_a_document_is_one_text_as_its_reader_sees_it(saved):
    text = "Platelets 150 × 10⁹/L.\nNo rash <b> 😀\nTemp\t37°C"
    assert read_dataset(saved).originals == [text] == [note.text for note in read_notes([saved])]
    assert read_lines(saved) == text.split("\n")


def test_text_files_are_documents_in_a_folder_and_lines_alone(tmp_path):
    for name, texts in (("note 10.txt", ORIGINALS[:2]), ("note 9, expert.txt", ORIGINALS[2:])):
        (tmp_path / name).write_text(as_lines(texts))
    documents = read_dataset(tmp_path)
    assert (documents.labels, documents.originals[1]) == (["note 9, expert", "note 10"], "\n".join(ORIGINALS[:2]))
    assert read_dataset(tmp_path / "note 10.txt").originals == ORIGINALS[:2]
    assert read_dataset(file("a.txt", as_lines(ORIGINALS), layout="whole")).originals == ["\n".join(ORIGINALS)]
    assert [note.label for note in read_notes([file("n.zip", zipped({"n/a.txt": "A.", "n/b.rtf": RTF}))])] == ["a", "b"]


def test_notes_from_one_template_are_not_versions_of_each_other():
    notes = {f"{n}.txt": f"DISCHARGE LETTER\nWard: the renal ward, bed {n}\n{text}" for n, text in enumerate(ORIGINALS)}
    assert read_dataset(file("t.zip", zipped(notes))).originals == list(notes.values())


def test_a_terse_first_row_is_no_second_header_row():
    assert (
        read_dataset(file("t.csv", f",ORIGINAL,ours\na,Afebrile,No fever\nb,{','.join(PAIRS[0])}")).originals[0]
        == "Afebrile"
    )


def test_a_blank_line_or_an_absent_document_is_a_missing_output():
    outputs = [REWRITES[0], "", REWRITES[2], ""]
    lines = as_one_file(
        [file("t.orig", as_lines(ORIGINALS)), file("t.simp.0", as_lines(FREE)), file("x", as_lines(outputs))]
    )
    folders = {f"source/{n}.txt": text for n, text in enumerate(ORIGINALS)} | {
        "x/0.TXT": outputs[0],
        "x/2.txt": outputs[2],
    }
    assert read_dataset(lines).references == {"t.simp.0": FREE}
    for saved in (lines, file("t.zip", zipped(folders))):
        assert read_dataset(saved).systems == {"x": [text or None for text in outputs]}


REFUSED = [
    (file("t.zip", zipped({"t.src": "A.\nB.\nC.", "ours.txt": "A.\nB."})), "ours.txt has 2 lines, but t.src has 3"),
    (file("t.zip", zipped({"a.txt": as_lines(ORIGINALS), "b.txt": as_lines(REWRITES[:3])})), "b.txt has 3 lines"),
    (file("t.txt", "<!DOCTYPE html><p>Edema.</p>"), "is HTML or XML"),
    (file("t.zip", zipped({"t.src": "A.", "ours.txt": "A.\nB."})), "ours.txt has 2 lines, but t.src has 1"),
    (file("t.zip", zipped({"orig/a.txt": "A.", "x/b.txt": "B."})), "x/b.txt has no document of the same name in orig"),
    (file("t.zip", zipped({"orig/a.txt": "A.", "orig/a.rtf": RTF})), "are the same document"),
    (file("t.zip", zipped({"a.txt": "A.", "b.pdf": "%PDF-1.7"})), "b.pdf is a PDF.*save it as docx"),
    (
        file("t.zip", zipped({"a.csv": as_csv(RECORDS), "b.csv": as_csv(RECORDS)})),
        "a.csv is a table of several columns",
    ),
    (file("t.doc", b"\xd0\xcf\x11\xe0\xa1\xb1"), "old Office format"),
    (file("t.docx", docx("<w:p>")), "t.docx is damaged"),
    (file("t.docx", docx("")), "t.docx has no text"),
    (file("t.parquet", LAYOUTS["hub.parquet"][:-9]), "can't be read as Parquet"),
    (file("t.parquet", as_parquet([{"text": "x" * 20_000}] * 6000)), "unpacks to more than the limit"),
    (file("t.json", '[{"a": 1},\n{"a": ]'), "not valid JSON .line 2"),
    (file("t.txt", "a\tb\tc\nd\te\tf\ng\th"), "row 3 has 2 cells"),
    (file("t.csv", "ORIGINAL\n#REF!"), "row 2, column ORIGINAL shows the spreadsheet error #REF!"),
    (file("t.csv", b"ORIGINAL\ncaf\xe9", encoding="utf-8"), "is not text in utf-8"),
    (file("t.xlsx", workbook(PAIRS), sheet="March"), "no sheet March. Its sheets are: Sheet, Sheet1"),
]


@pytest.mark.parametrize(("saved", "cause"), REFUSED, ids=[cause for _, cause in REFUSED])
def test_files_that_do_not_fit_are_refused_by_name(saved, cause):
    with pytest.raises(InputError, match=cause):
        read_dataset(saved)


@pytest.mark.parametrize("encoding", ["zlib", "unicode_escape", "klingon", "a\0"])
def test_only_encodings_of_text_files_can_be_chosen(encoding):
    with pytest.raises(InputError, match="not a known encoding"):
        Reading(encoding)


JSON = st.recursive(
    st.none() | st.integers() | st.sampled_from(["", "He has edema."]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["0", "ID", "text", "columns", "data"]), inner, max_size=3)
    ),
)


@given(JSON)
def test_any_json_is_read_or_refused_with_the_files_name(document):
    try:
        assert all(read_dataset(file("t.json", json.dumps(document))).originals)
    except InputError as error:
        assert "t.json" in str(error)


@given(st.data(), st.sampled_from(["hub.parquet", "folders.zip", "bare.xlsx"]))
def test_a_damaged_file_is_read_or_refused(data, name):
    damaged = bytearray(LAYOUTS[name])
    damaged[data.draw(st.integers(0, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    try:
        assert all(read_dataset(file(name, bytes(damaged))).originals)
    except InputError as error:
        assert str(error)


IMPORT_IDS = ['{"ImportId":"x"}'] * 5


@pytest.mark.parametrize(
    "header",
    [
        [["ResponseId", "Status", "Q7", "orig", "simp"], ["Response ID", "Type", "Which?", "orig", "simp"], IMPORT_IDS],
        [["ResponseId", "Status", "Q7", "orig", "simp"], ["Response ID", "Type", "Which?", "orig", "simp"]],
        [["Respondent ID", "Status", "Which is easier?", "orig", "simp"], ["", "", "Response", "", ""]],
    ],
)
def test_a_surveys_further_header_rows_and_previews_are_no_answers(header):
    answers = [["R_1", "IP Address", "Rewrite"], ["R_2", "Survey Preview", "Rewrite"], ["R_3", "IP Address", "Same"]]
    saved = file("t.xlsx", workbook([*header, *([*row, *PAIRS[0]] for row in answers)]))
    records = to_judgements(read_judgement_table(saved), {}, {}).records
    assert [(each.worker, each.meaning) for each in records] == [("R_1", "rewrite"), ("R_2", "skip"), ("R_3", "same")]


def test_notes_and_corpora_need_no_header_either():
    notes = read_notes([file("t.tsv", tabbed(enumerate(ORIGINALS)))])
    assert [note.text for note in notes] == ORIGINALS
    assert [[each.source, each.target] for each in read_corpus_file(file("t.tsv", tabbed(PAIRS))).pairs()] == PAIRS
