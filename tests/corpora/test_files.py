"""Folders, zips and tables of paired texts, and `laymaker align`."""

import csv
import io
import json
import stat
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotations.corpora.files import ALIGNED_COLUMNS, aligned_tsv, read_corpus_file, read_corpus_folder
from annotations.files import folders
from annotations.files.text import InputFile
from simplifier.errors import InputError
from tests.support.corpora import LEAFLET, PROSPECTO, files_of, write_folder, zipped

GOOD = files_of(LEAFLET)


def test_a_folder_and_its_zip_give_the_same_documents_and_name_what_is_left_out(tmp_path):
    files = files_of(LEAFLET, "a.1", "all/leaflets/") | files_of(PROSPECTO, "a.1", "all/reviews/")
    files |= {"all/leaflets/source/alone.src": "Text.", "all/leaflets/target/x.txt": "Text.", "all/README": "Hello"}
    files |= {"all/reviews/source/e.src": "Text.", "all/reviews/target/e.trg": " \n", "__MACOSX/source/._a.src": "\0"}
    folder, archive = (
        read_corpus_folder(write_folder(tmp_path, files)),
        read_corpus_file(InputFile("all.zip", zipped(files))),
    )

    assert list(folder.pairs()) == list(archive.pairs())
    assert [(each.collection, each.name) for each in archive.pairs()] == [("leaflets", "a.1"), ("reviews", "a.1")]
    assert folder.left_out == archive.left_out
    assert archive.left_out == [
        "all/leaflets/target/x.txt is not named source/X.src or target/X.trg.",
        "all/leaflets/source/alone.src has no partner.",
        "all/reviews/target/e.trg is empty.",
    ]


def symbolic_link():
    entry = zipfile.ZipInfo("source/link.src")
    entry.external_attr = (stat.S_IFLNK | 0o777) << 16
    return entry


@pytest.mark.parametrize("path", ["../x.src", "source/../../x", "/tmp/x.src", "..\\x.src", "C:/x.src", symbolic_link()])
def test_a_zip_with_a_path_that_escapes_is_refused(path):
    with pytest.raises(InputError, match="leads outside its folder"):
        read_corpus_file(InputFile("a.zip", zipped(GOOD | {path: "Text."})))


def test_a_zip_that_unpacks_past_the_limit_is_refused_even_if_it_lies(monkeypatch):
    monkeypatch.setattr(folders, "MAX_UNPACKED_BYTES", 1_000_000)
    data = zipped(GOOD | {"source/leaflet.src": "a" * 1_000_001})
    with pytest.raises(InputError, match="unpacks to more than the limit of 1 MB"):
        read_corpus_file(InputFile("a.zip", data))
    with pytest.raises(InputError, match=r"source/leaflet\.src in a\.zip is damaged"):
        read_corpus_file(
            InputFile("a.zip", data.replace((1_000_001).to_bytes(4, "little"), (50).to_bytes(4, "little")))
        )


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.zip", zipped(GOOD)[:-30], "a.zip can't be read as a zip"),
        ("a.zip", zipped({"notes.txt": "Text."}), "a.zip has no pair of documents"),
        ("a.zip", zipped(GOOD | {"target/leaflet.trg": ""}), "target/leaflet.trg is empty"),
        ("a.zip", zipped(GOOD | {"target/leaflet.trg": "a\0b"}), "target/leaflet.trg is a binary file"),
        ("a.zip", zipped(GOOD | {"target/leaflet.trg": "No. " * 20_001}), "leaflet.trg has more than the limit"),
        ("a.tsv", b"FILE_ID\tSOURCE\tTARGET\nd\tOne.\tUno.\nd\tTwo.\n", "a.tsv, row 3 has 2 cells"),
        ("a.csv", b"SOURCE,TARGET\nOne.,\n", "a.csv, row 2, column TARGET is blank"),
        ("a.csv", b"ID,SOURCE,TARGET\nd,One.,Uno.\nd,Two.,Dos.\n", "row 3, column ID: duplicate ID d"),
        ("a.csv", b"SOURCE,OTHER\nOne.,Uno.\n", "needs the columns SOURCE and TARGET"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input_is_named(name, data, message):
    with pytest.raises(InputError, match=message):
        read_corpus_file(InputFile(name, data))


def test_only_rows_that_are_sentence_pairs_skip_the_aligner():
    def skips(header, rows="auto"):
        data = f"{header};Source;Target\na;One.;Uno.\nb;One. Two.;Uno. Dos.\n".encode()
        return [each.split("en").is_aligned for each in read_corpus_file(InputFile("t.csv", data), rows).pairs()]

    assert skips("ID") == skips("FILE_ID", "documents") == [True, False]
    assert skips("FILE_ID") == skips("ID", "pairs") == [True, True]


def imported(data):
    [pair] = read_corpus_file(InputFile("aligned.tsv", data)).pairs()
    return list(zip(pair.source.split("\n"), pair.target.split("\n"), strict=True))


CELLS = st.text('aé""\'=-, \t\n\u2028<;', max_size=12).filter(str.strip)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=4))
def test_an_exported_table_splits_at_tabs_imports_again_and_runs_no_formula(rows):
    data = b"".join(aligned_tsv(("doc", *row) for row in rows))
    texts = [tuple(" ".join(cell.split()) for cell in row) for row in rows]
    assert imported(data) == texts
    lines = data.decode().splitlines()[1:]
    for line, row in zip(lines, texts, strict=True):
        assert all(cell in (text, f"'{text}") for cell, text in zip(line.split("\t")[1:], row, strict=True))
    as_a_spreadsheet_reads_it = csv.reader(lines, delimiter="\t")
    assert not any(cell.startswith(("=", "-")) for row in as_a_spreadsheet_reads_it for cell in row)


def test_quotation_marks_are_exported_as_they_stand_and_a_quoted_table_still_imports():
    rows = [('"Rest it."', 'He said "rest".'), ('"Ice" helps', 'A 2" cut'), ('"Open', '""Twice"" said')]
    data = b"".join(aligned_tsv(("doc", *row) for row in rows))
    assert [tuple(line.split("\t")[1:]) for line in data.decode().split("\n")[1:-1]] == rows == imported(data)
    quoted = io.StringIO()
    csv.writer(quoted, delimiter="\t", lineterminator="\n").writerows([ALIGNED_COLUMNS, *(("d", *r) for r in rows)])
    assert imported(quoted.getvalue().encode()) == rows


@pytest.mark.no_home_yet
def test_the_command_prints_every_link_with_its_flags(laymaker):
    files = files_of(LEAFLET) | {"source/alone.src": "Text."}
    done = laymaker.run("align", write_folder(laymaker.folder / "in", files), "--presplit", "--format", "jsonl")
    links = [json.loads(line) for line in done.stdout.splitlines()]

    assert [(tuple(each["source"]), tuple(each["target"])) for each in links] == LEAFLET["links"]
    assert {each["document"] for each in links} == {"leaflet"}
    assert links[-1]["flags"] == ["identical"] and links[0]["score"] > 0.9
    assert done.stderr == "Left out: source/alone.src has no partner.\n"
    assert not (laymaker.folder / "home").exists()


def test_the_command_prints_nothing_if_any_document_is_bad(laymaker):
    folder = write_folder(laymaker.folder / "in", GOOD | {"source/z.src": "\0", "target/z.trg": "Text."})
    done = laymaker.run("align", folder, status=2)
    assert done.stdout == "" and done.stderr.startswith("laymaker: source/z.src is a binary file")
