"""Reading a Study's comprehension Questions, text by text."""

from collections.abc import Iterator, Sequence
from typing import Any, TypedDict

from django.http import StreamingHttpResponse

from annotations.core.transfers import attachment
from annotations.files.grid import shortened
from annotations.models import Dataset, Sentence, Study
from annotations.studies.designs import design_of
from annotations.studies.question_tables import ByText, questions_csv
from annotations.studies.questions import Question
from annotations.studies.selection import study_sentences
from simplifier.errors import InputError


class TextWithQuestions(TypedDict):
    id: str
    original: str
    questions: list[Question]


class QuestionCounts(TypedDict):
    questions: int
    texts_with_questions: int
    texts_left_out: int


def require_text_questions(study: Study) -> None:
    if not design_of(study).has_text_questions:
        raise InputError("Only a comprehension study has questions for each text.")


def asked_about(study: Study) -> dict[int, list[Question]]:
    """Return the Questions of each Sentence that has any, by the Sentence's id."""
    return dict(study.text_questions.values_list("sentence", "questions"))


def texts_with_questions(study: Study) -> list[TextWithQuestions]:
    """Return each of the Study's texts with its Questions, which may be none."""
    asked = asked_about(study)
    texts = study_sentences(study, "pk", "label", "text")
    return [{"id": label, "original": text, "questions": asked.get(pk, [])} for pk, label, text in texts]


def question_counts(texts: Sequence[TextWithQuestions]) -> QuestionCounts:
    sizes = [len(each["questions"]) for each in texts if each["questions"]]
    return {"questions": sum(sizes), "texts_with_questions": len(sizes), "texts_left_out": len(texts) - len(sizes)}


def questions_response(study: Study) -> StreamingHttpResponse:
    return attachment(f"study-{study.pk}-questions.csv", questions_table(study))


def questions_table(study: Study) -> Iterator[bytes]:
    """Return the Study's Questions as CSV that uploads again. Without any, it is a template with the texts' IDs."""
    require_text_questions(study)
    return questions_csv(study_sentences(study, "pk", "label", "text"), asked_about(study))


def studies_with_questions(dataset: Dataset) -> list[Study]:
    return list(dataset.studies.filter(text_questions__isnull=False).distinct().order_by("-pk"))


def questions_of_earlier(dataset: Dataset, study_id: int) -> ByText:
    """Return the Questions of another Study of the Dataset."""
    earlier = next((each for each in studies_with_questions(dataset) if each.pk == study_id), None)
    if earlier is None:
        raise InputError(f"The dataset has no study {study_id} with questions about its texts.")
    return {each.sentence: each.questions for each in earlier.text_questions.select_related("sentence")}


def by_sentence(dataset: Dataset, texts: Sequence[dict[str, Any]]) -> dict[Sentence, Any]:
    """Return the `questions` of each text by the Sentence that its `id` names."""
    sentences, found = {each.label: each for each in dataset.sentences.only("label", "dataset")}, {}
    for text in texts:
        if text["id"] not in sentences:
            raise InputError(f"The dataset has no text with the ID {shortened(text['id'])}.")
        if sentences[text["id"]] in found:
            raise InputError(f"The text {shortened(text['id'])} is given twice.")
        found[sentences[text["id"]]] = text["questions"]
    return found
