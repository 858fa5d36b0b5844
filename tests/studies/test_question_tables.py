"""Reading comprehension questions from tables as researchers lay them out."""

import random

import pytest

from annotations.files.text import InputFile
from annotations.studies import actions
from annotations.studies.question_tables import read_questions
from annotations.studies.text_questions import questions_table, texts_with_questions
from simplifier.errors import InputError
from tests.support.designs import document_rows

pytestmark = pytest.mark.in_project

SECOND = document_rows()[1]["ORIGINAL"]


@pytest.fixture
def read(make):
    dataset = make.dataset(document_rows())

    def reading(table):
        found = read_questions(dataset, InputFile("q.csv", table.encode()))
        return {text.label: [(q["text"], q["options"], q["key"]) for q in some] for text, some in found.items()}

    return reading


def test_the_usual_layouts_give_the_same_questions(read):
    for table in (
        "ID,QUESTION,A,B,KEY\n2,When?,Noon,Night,B\n2,Who?,He,She,The text doesn't say",
        "id;question;option 1;option 2;correct answer\n2;When?;Noon;Night;2\n;Who?;He;She;text does not say",
        f"Original,Question,Options,Answer\n{SECOND},When?,Noon | Night,night.\n{SECOND},Who?,He; She,Not stated",
        "Text ID,ID,Stem,Choices,Key\n2,1,When?,A) Noon B) Night,B) Night\n2,2,Who?,a. He b. She c. Not stated,c",
        "ID,Q1,Q1_A,Q1_B,Q1_key,Q2,Q2 options,Q2 answer\n2,When?,Noon,Night,b,Who?,He|She,unanswerable",
        "ID,Question 1,A1,B1,C1,Answer 1,Question 2,A2,B2,Answer 2\n2,When?,Noon,NA,Night,C,Who?,He,She,not said",
    ):
        assert read(table) == {"2": [("When?", ["Noon", "Night"], 1), ("Who?", ["He", "She"], -1)]}, table
    assert read("ID,Question,Correct answer,Distractor 1\n2,When?,Night,Noon") == {
        "2": [("When?", ["Night", "Noon"], 0)]
    }


def test_a_refusal_names_the_cell_and_the_cause(read):
    for rows, message in {
        "1,How many?,2,3,2": "row 2, column KEY: “2” could mean “option A” or “option B”",
        "1,Which hepatitis?,B,A,A": "row 2, column KEY: “A” could mean",
        "1,When?,Noon,Night,0": "row 2, column KEY: “0” is none of the options",
        "1,When?,Noon,Night,": "row 2, column KEY is blank",
        "1,,Noon,Night,A": "row 2, column QUESTION is blank",
        "1,When?,Noon,noon,A": "row 2, column QUESTION: its options must all be different",
        "1,When?,Noon,Night,A\n9,Who?,He,She,A": "row 3, column ID: the dataset has no text “9”",
        "1,When?,Noon,Night,A\n1,When?,Noon,Night,B": "row 3, column QUESTION: this text has the same question",
        "1,,,,": "has no questions",
    }.items():
        with pytest.raises(InputError, match=f"q.csv,? {message}"):
            read(f"ID,QUESTION,A,B,KEY\n{rows}")
    with pytest.raises(InputError, match="column ORIGINAL is not the text with this row's ID"):
        read(f"ID,ORIGINAL,QUESTION,A,B,KEY\n1,{SECOND},When?,Noon,Night,A")


def test_downloaded_questions_upload_as_they_were(make):
    study, chance = make.draft(document_rows(30), design="comprehension"), random.Random(1)
    texts = ["A", "B", "C", "1", "2", "=1+1", "-5", "None", "N/A", 'Say "ah", then; go | stop', "é", "B) 2"]

    def question(number):
        options = chance.sample(texts, chance.randint(2, 6))
        return {
            "text": f"{chance.choice(texts)} {number}",
            "options": options,
            "key": chance.randrange(-1, len(options)),
        }

    given = {each: [question(n) for n in range(chance.randint(0, 4))] for each in study.dataset.sentences.all()}
    actions.set_text_questions(study, given)
    file = InputFile("questions.csv", b"".join(questions_table(study)))
    again = actions.create_study(
        dataset=study.dataset, design="comprehension", text_questions=read_questions(study.dataset, file)
    )
    assert texts_with_questions(again) == texts_with_questions(study)
