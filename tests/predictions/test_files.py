"""The commands that work on a file never count a model's rows with people's."""

import json

import pytest
from click.testing import CliRunner

from annotations.results.cli.analyse import analyse
from annotations.results.cli.files import gain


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


def test_the_user_is_told_whose_choices_are_a_models(laymaker):
    header, models = "ITEM,WORKER,SYSTEM_A,SYSTEM_B,WINNER\n", "1,gpt-4o,x,y,b\n"
    mixed = laymaker.run("analyse", "comparisons", "-", "--format", "json", input=f"{header}1,ann,x,y,a\n{models}")
    assert json.loads(mixed.stdout)["systems"]["x"]["losses"] == 0
    assert "gpt-4o are a model’s, so they are left out" in mixed.stderr
    assert "nothing about people" in laymaker.run("analyse", "comparisons", "-", input=header + models).stderr
