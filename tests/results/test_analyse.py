"""Tables of answers from studies run elsewhere, and `laymaker analyse`. The small tables are model-written."""

import csv
import json

import pytest
from click.testing import CliRunner

from annotations.files.answers import read_answers
from annotations.files.text import InputFile
from laymaker_eval import cli
from simplifier.errors import InputError
from simplifier.metrics import ComparisonAnswer, ComprehensionAnswer, RatingAnswer
from tests.support.manual import answer_files


def read(text, kind, /, **columns):
    return read_answers(InputFile("answers.csv", text.encode()), kind, columns).answers


def analyse(*words):
    return CliRunner().invoke(cli.laymaker, ["analyse", *map(str, words)], catch_exceptions=False)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("ITEM,SYSTEM,QUESTION,RATING\n1,x,flow,4\n1,x,sense,2.5\n1,X,sense,NA\n", {}),
        ("Ratings\n\nitem;model;Age;flow;sense\n1;x;70;4;2,5\n", {}),
        ("WorkTimeInSeconds,Reward,Input.id,Input.system,Answer.flow,Answer.sense\n9,1,1,x,4 - Good,2.5\n", {}),
        ("id,question,x,y\n1,flow,4,\n1,sense,2.5,\n", {"systems": ["x", "y"]}),
        (
            "n,by,q_2,q_1,r_1,r_2\n1,x,sense,flow,4,2.5\n",
            {"item": "n", "system": "by", "question": "q_*", "rating": "r_*"},
        ),
    ],
)
def test_long_and_wide_tables_give_the_same_ratings(text, columns):
    assert read(text, RatingAnswer, **columns) == [
        RatingAnswer(item="1", system="x", question="flow", rating=4),
        RatingAnswer(item="1", system="x", question="sense", rating=2.5),
    ]


def test_columns_of_numbers_are_systems_where_no_column_names_one():
    answers = read("item,worker,original,ours\n1,a,2,5\n", RatingAnswer)
    assert [(each.system, each.rating) for each in answers] == [("original", 2), ("ours", 5)]


def test_numbered_groups_of_columns_and_an_item_of_two_columns():
    text = (
        "article,part,Model,body,question_1,question_2,non_answer,is_correct_1,is_correct_2,non_answer_1,non_answer_2\n"
        "7,2,plain,Take two.,How many?,When?,1,True,False,False,True\n"
    )
    first, second = read(text, ComprehensionAnswer, item=["article", "part"], text="body")
    assert (first.item, first.text, first.question, first.correct) == ("7 / 2", "Take two.", "How many?", True)
    assert (second.question, second.correct, second.unanswerable, first.unanswerable) == ("When?", False, True, False)


def test_numbered_ratings_of_numbered_systems_answer_one_question():
    answers = read("item,system_1,system_2,rating_1,rating_2\n1,x,y,4,2\n", RatingAnswer)
    assert [(each.system, each.question) for each in answers] == [("x", "rating"), ("y", "rating")]


def test_named_columns_of_ratings_stay_apart_beside_a_column_of_questions():
    answers = read("item,system,question,flow,sense\n1,x,Dose,4,2\n", RatingAnswer)
    assert [each.question for each in answers] == ["Dose / flow", "Dose / sense"]


def test_a_document_need_be_named_in_only_one_of_an_items_rows():
    answers = read("document,item,system,rating\nnote,1,x,4\n,1,y,2\n,2,y,2\n", RatingAnswer)
    assert [each.document for each in answers] == ["note", "note", None]


def test_an_answer_is_marked_against_its_key():
    answers = read("item,system,answer,key\n1,x,b,B\n2,x,a,C\n", ComprehensionAnswer)
    assert [each.correct for each in answers] == [True, False]


def test_a_winner_can_be_named_even_where_systems_are_called_a_and_b():
    answers = read("item,system_a,system_b,winner\n1,B,A,A\n1,C,A,C\n1,C,A,tie\n", ComparisonAnswer)
    assert [each.winner for each in answers] == ["b", "a", "same"]


def test_every_row_counts_even_with_equal_or_repeated_texts():
    text = "ITEM,WORKER,SYSTEM_A,SYSTEM_B,WINNER,TEXT_A,TEXT_B\n" + "1,w,x,y,a,Rest.,Rest.\n" * 2
    assert [(each.system_a, each.text_b) for each in read(text, ComparisonAnswer)] == [("x", "Rest.")] * 2


@pytest.mark.parametrize(
    ("text", "kind", "cause"),
    [
        (
            "ITEM,SYSTEM_A,SYSTEM_B,WINNER\n1,x,y,a\n2,x,y,z\n",
            ComparisonAnswer,
            ", row 3, column WINNER: z is not a, b",
        ),
        ("ITEM,SYSTEM_A,SYSTEM_B,WINNER\n1,x,X,a\n", ComparisonAnswer, ", row 2, column SYSTEM_B: x is compared with"),
        ("ITEM,SYSTEM_A,WINNER\n1,x,a\n", ComparisonAnswer, ": the column SYSTEM_B is missing"),
        ("ITEM,SYSTEM,RATING\n1,x,4\n2,x,four\n", RatingAnswer, ", row 3, column RATING: four is not a number"),
        ('ITEM,SYSTEM,RATING\n1,x,"1,200"\n', RatingAnswer, ", row 2, column RATING: 1,200 could be"),
        ("ITEM,SYSTEM,RATING\n1,,4\n", RatingAnswer, ", row 2, column SYSTEM is blank"),
        ("ITEM,SYSTEM,RATING\n#N/A,x,4\n", RatingAnswer, ", row 2, column ITEM has #N/A"),
        ("ITEM,SYSTEM,RATING\n1,x,\n", RatingAnswer, " has no answers"),
        ("ITEM,SYSTEM,CORRECT,SECONDS\n1,x,1,-3\n", ComprehensionAnswer, ", row 2, column SECONDS: -3 is not"),
    ],
)
def test_bad_input_names_its_file_row_and_column(text, kind, cause):
    with pytest.raises(InputError, match=f"^answers.csv{cause}"):
        read(text, kind)


@pytest.mark.parametrize(
    ("design", "name", "first"),
    [
        ("comparisons", "comparisons", "ranking"),
        ("ratings", "ratings", "ratings"),
        ("comprehension", "answers", "accuracy"),
    ],
)
def test_the_command_prints_and_saves_every_table(design, name, first, tmp_path):
    file = tmp_path / "answers.csv"
    file.write_text(answer_files()[f"{name}.csv"])
    assert "95% interval" in analyse(design, file, "--by", "age", "--out", tmp_path / "out").stdout
    assert {"by-group.md", "comparisons.tex"} <= {each.name for each in (tmp_path / "out").iterdir()}
    printed = analyse(design, file, "--format", "csv").stdout
    assert list(csv.reader(printed.splitlines())) == list(
        csv.reader((tmp_path / "out" / f"{first}.csv").read_text("utf-8").splitlines())
    )
    assert json.loads(analyse(design, file, "--format", "json").stdout)["counts"]["workers"] == 6


def test_three_published_studies_give_their_figures(shared_data):
    def results(design, name, *columns):
        mapping = [word for each in columns for word in ("--column", each)]
        return json.loads(analyse(design, shared_data / "human-studies" / name, *mapping, "--format", "json").stdout)

    ranking = results("comparisons", "reprohum-comparisons.csv")
    assert (ranking["systems"]["vae"]["wins"], round(ranking["agreement"]["fleiss_kappa"], 3)) == (1413, 0.539)
    test = results("comprehension", "ats-eval-comprehension.csv", "item=article_id", "item=para_id", "system=Model")
    assert [round(test["systems"][name]["accuracy"], 4) for name in ("Original", "KIS")] == [0.7833, 0.2056]
    ratings = results("ratings", "simplikert-2022.csv", "rating=Answer.*")
    assert round(ratings["questions"]["simplicity"]["systems"]["Muss"]["mean"], 3) == 0.856
