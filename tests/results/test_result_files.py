"""Tables, figures and archives, without a project."""

import csv
import io
import json
import re
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from defusedxml import ElementTree
from markdown_it import MarkdownIt
from PIL import Image

from annotations.datasets.score_files import read_scores
from annotations.files.sheets import Column, Sheet, as_csv, as_latex, as_markdown
from annotations.files.text import InputFile
from annotations.results.archive import write_archive
from annotations.results.charts import result_files
from annotations.results.gain_files import GainFile, read_gains
from simplifier.errors import InputError
from simplifier.metrics.analysis import Evidence, analyse
from simplifier.metrics.correlation import averaged_score
from simplifier.metrics.display import format_gain
from simplifier.metrics.evaluation import VERDICTS
from tests.support.samples import AWKWARD
from tests.support.simulated_studies import Crowd, judge, random_layout

HOSTILE = r"=$x$ \input{f} 50% a_b | <b>&amp; *c* [d](e)"
SHEET = Sheet(
    "gain",
    "Gain",
    [Column("System"), Column("Gain", format_gain), Column("CI", format_gain, is_interval=True)],
    [[HOSTILE, -0.12345, [-0.2, 0.1]], ["two\nlines", None, None]],
    simulated=True,
)


@pytest.fixture
def evidence():
    chance = np.random.default_rng(0)
    study = judge(chance, random_layout(chance, 60, {HOSTILE: 0.2, "b": 0, "c": -0.1}, shared=0.3), Crowd(12), 0.6)
    is_excluded = study.votes.worker == 3
    return Evidence(
        replace(study.with_votes(study.votes[~is_excluded]), stopped={"c": 2}),
        study.votes[is_excluded],
        {"Sentence length": ["3 words", "4 to 9 words"] * 30, "-ward": ["@a", "b,", '"c'] * 20},
        {"Medical training": ["yes", "no"] * 6},
        [[("-itis", ""), (f"term {pair % 7}", AWKWARD[:9])] for pair in range(study.pair_count)],
        {"score": averaged_score({name: [None, *chance.normal(size=59)] for name in study.systems})},
    )


def archive_of(evidence):
    texts = [("a", "b")] * evidence.evaluation.pair_count
    return write_archive(evidence, texts, {"simulated": True, "missing": {"b": 1}}, {})


def edited(archive, member, edit):
    packed, source = io.BytesIO(), zipfile.ZipFile(io.BytesIO(archive))
    with zipfile.ZipFile(packed, "w") as target:
        for name in source.namelist():
            text = source.read(name).decode()
            if (text := edit(text) if name == member else text) is not None:
                target.writestr(name, text)
    return packed.getvalue()


def judgement_rows(study):
    yield "SYSTEM,SENTENCE,WORKER,VERDICT,Ward"
    for system, pairs in study.systems.items():
        for sentence, pair in enumerate(pairs):
            votes = [(f"w{w}", VERDICTS[v]) for _, w, v, _ in study.votes[study.votes.pair == pair].rows()]
            for worker, verdict in votes or [("", "U")]:
                yield f"{system},s{sentence},{worker},{verdict},{'eye' if sentence % 2 else 'ear'}"


def test_csv_keeps_numbers_as_numbers_and_text_as_text():
    assert list(csv.reader(io.StringIO(as_csv(SHEET).decode("utf-8-sig")))) == [
        ["System", "Gain", "CI, low", "CI, high", "Simulated"],
        ["'" + HOSTILE, "-0.12345", "-0.2", "0.1", "true"],
        ["two\nlines", "", "", "", "true"],
    ]


def test_markdown_shows_text_as_it_was_written():
    page = ElementTree.fromstring(f"<p>{MarkdownIt().enable('table').render(as_markdown(SHEET).decode())}</p>")
    assert [cell.text for cell in page.iter("td")] == [HOSTILE, "−0.123", "−0.200 to 0.100", "two lines", "–", "–"]
    assert "simulated" in page.find(".//strong").text


def test_latex_escapes_every_special_character():
    latex = as_latex(SHEET).decode()
    assert r"=\$x\$ \textbackslash{}input\{f\} 50\% a\_b \textbar{} \textless{}b\textgreater{}\&amp; {*}c{*}" in latex
    assert r"& $-$0.123 & $-$0.200 to 0.100 \\" in latex
    assert "simulated" in latex
    assert latex.isascii()


def test_figures_are_grey_marked_as_simulated_and_keep_names_as_text(evidence, tmp_path, monkeypatch):
    monkeypatch.setenv("LAYMAKER_HOME", str(tmp_path))
    results = GainFile(simulated=True, evidence=evidence).parts()
    files = result_files(results, ["gain.svg", "verdicts.png", "by-length.pdf"])
    text = " ".join(" ".join(ElementTree.fromstring(files["gain.svg"]).itertext()).split())
    assert HOSTILE in text
    assert "Simulated judgements" in text
    assert "c (stopped after round 2)" in text
    pixels = np.array(Image.open(io.BytesIO(files["verdicts.png"])).convert("RGB"))
    assert not np.ptp(pixels, axis=2).any()
    assert files["by-length.pdf"].startswith(b"%PDF")


def test_an_archive_gives_every_figure_again_to_the_last_digit(evidence):
    results = analyse(evidence)
    assert all(
        results[part] for part in ("with_excluded", "by_sentences", "by_workers", "replacements", "correlations")
    )
    again = read_gains(InputFile("a.zip", archive_of(evidence))).results()
    assert json.dumps(again) == json.dumps(results | {"missing": {"b": 1}, "simulated": True})


@pytest.mark.parametrize(
    ("member", "edit", "cause"),
    [
        ("judgements.csv", lambda text: None, "judgements.csv is missing or damaged"),
        ("judgements.csv", lambda text: text + "9999,1,S,a,false,true\n", r"row \d+, column PAIR: 9999 is not from 1"),
        ("judgements.csv", lambda text: text + text.splitlines()[1], "judges this pair twice"),
        ("judgements.csv", lambda text: text + "1,99,X,a,false,true\n", "column VERDICT: X is not one of"),
        ("judgements.csv", lambda text: text + "1,99\n", "has 2 cells, not 6"),
        ("judgements.csv", lambda text: text + "1,99,S,a,false,true\n", "a group to each of the 99 workers"),
        ("outputs.csv", lambda text: "", "the column SYSTEM is missing"),
        ("study.json", lambda text: text.replace('"format": 1', '"format": 2'), "no format that this version can read"),
        ("study.json", lambda text: "[", "study.json has no format"),
    ],
)
def test_a_damaged_archive_is_refused_with_the_cause(evidence, member, edit, cause):
    with pytest.raises(InputError, match=cause):
        read_gains(InputFile("a.zip", edited(archive_of(evidence), member, edit)))


def test_systems_that_number_their_own_sentences_miss_none():
    results = read_gains(InputFile("t.csv", b"SYSTEM,SENTENCE,WORKER,VERDICT\na,a1,w,S\na,a2,,U\nb,b1,w,F\n")).results()
    assert [(gain["sg"], gain["U"]) for gain in results["systems"].values()] == [(0.5, 1), (-1, 0)]
    assert results["missing"] == {"a": 0, "b": 0}


def test_scores_may_have_decimal_commas_gaps_and_another_letter_case():
    scores = read_scores(
        InputFile("s.csv", b"System;ID;BERTScore;Remark\ngpt;s2;0,5;ok\nGPT;s1;NA;\n"), ["GPT"], ["s1", "s2", "s3"]
    )
    assert scores == {"BERTScore": {"GPT": [None, 0.5, None]}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("SYSTEM,ID,x\na,2,1\na,1,high", "s.csv, row 3, column x: high is not a number"),
        ("SYSTEM,ID,x\na,1,1e999", "not a number"),
        ("SYSTEM,ID,x\nz,1,1", "column SYSTEM: there is no system named z"),
        ("SYSTEM,ID,x\na,7,1", "column ID: no sentence has the ID 7"),
        ("SYSTEM,ID,x\na,1,1\na,1,2", "row 3, column ID: this output is already scored in row 2"),
        ("SYSTEM,x\na,1", "column ID is missing"),
        ("SYSTEM,ID\na,1", "columns of scores"),
        ("SYSTEM,ID,sari\na,1,1", "kept for the built-in metric"),
    ],
)
def test_bad_scores_are_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_scores(InputFile("s.csv", text.encode()), ["a"], ["1", "2"])


def test_the_gain_command_ranks_groups_correlates_and_writes_a_folder(laymaker):
    chance = np.random.default_rng(0)
    study = judge(chance, random_layout(chance, 80, {"good": 0.25, "bad": -0.25}), Crowd(20))
    file = laymaker.file("votes.csv", "\n".join(judgement_rows(study)))
    rows = [f"good,s{n},{study.pair_gains[pair]}" for n, pair in enumerate(study.systems["good"])]
    scores = laymaker.file("scores.csv", "\n".join(["SYSTEM,ID,Oracle", *rows]))

    printed = laymaker.run("gain", file, "--by", "ward", "--scores", scores, "--out", "paper").stdout

    assert "good is better than bad." in printed
    assert re.search(r"ward +eye +good +40 ", printed)
    assert re.search(r"Oracle +\d+ +1.000", printed)
    assert (laymaker.folder / "paper/gain.tex").read_text() == laymaker.run("gain", file, "--format", "tex").stdout
    assert "is not empty" in laymaker.run("gain", file, "--out", "paper", status=2).stderr
    assert "They have: gain, comparisons" in laymaker.run("gain", file, "--table", "x", status=2).stderr
