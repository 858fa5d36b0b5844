"""The commands that work on a file never count a model's rows with people's."""

import json

import pytest
from click.testing import CliRunner

from annotations.results.cli.analyse import analyse
from annotations.results.cli.files import gain
from simplifier.errors import InputError
from tests.support.imports import read


@pytest.fixture
def run(tmp_path):
    def figures(command, table, *arguments):
        (path := tmp_path / "answers.csv").write_text(table)
        done = CliRunner().invoke(command, [*arguments, str(path), "--format", "json"], catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout)

    return figures


def test_an_output_that_only_a_model_judged_is_changed_and_pending(run):
    table = "SYSTEM,SENTENCE,WORKER,VERDICT\nx,1,ann,S\nx,1,gpt-4o,F\nx,2,gpt-4o,F\nx,3,gpt-4o,U\n"
    assert run(gain, table)["systems"]["x"]["sg"] == pytest.approx(2 / 3)
    assert run(gain, table, "--people")["systems"]["x"]["F"] == 2


def test_a_models_ratings_are_left_out_and_its_mark_is_no_rating(run):
    table = "item,system,worker,clear,is_model\n1,x,ann,1,0\n1,x,bo,2,0\n1,x,ours,5,1\n"
    (question,) = run(analyse, table, "ratings")["questions"].values()
    assert question["systems"]["x"]["mean"] == 1.5


@pytest.mark.parametrize(
    ("column", "of_person", "of_model"),
    [
        ("is_model", "0.0", "1.0"),
        ("is_human", "1.00E+00", "0.00E+00"),
        ("is_model", "", "WAHR"),
        ("rater_type", "AI researcher", "LLM-as-a-judge"),
        ("rater_type", "crowd", "gpt-4o"),
    ],
)
def test_a_models_row_is_told_however_its_mark_is_spelt(column, of_person, of_model):
    pair = "Edema.,Swelling.,S"
    file = read(f"WORKER,ORIGINAL,CANDIDATE,VERDICT,{column}\nann,{pair},{of_person}\nours,{pair},{of_model}\n")
    assert [[each.worker for each in rows] for rows in (file.records, file.model_records)] == [["ann"], ["ours"]]


def test_a_mark_that_cannot_be_read_is_refused():
    with pytest.raises(InputError, match="row 2, column is_model: maybe is neither true nor false"):
        read("WORKER,ORIGINAL,CANDIDATE,VERDICT,is_model\nours,Edema.,Swelling.,S,maybe\n")


def test_the_user_is_told_whose_choices_are_a_models(laymaker):
    header, models = "ITEM,WORKER,SYSTEM_A,SYSTEM_B,WINNER\n", "1,gpt-4o,x,y,b\n"
    mixed = laymaker.run("analyse", "comparisons", "-", "--format", "json", input=f"{header}1,ann,x,y,a\n{models}")
    assert json.loads(mixed.stdout)["systems"]["x"]["losses"] == 0
    assert "gpt-4o are a model’s, so they are left out" in mixed.stderr
    assert "nothing about people" in laymaker.run("analyse", "comparisons", "-", input=header + models).stderr
