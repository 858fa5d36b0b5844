"""Building a study of each design, and answering it as a reader's browser would."""

from annotations.judging.actions import advance
from annotations.models import Choice
from annotations.studies import actions
from annotations.studies.designs import design_of
from annotations.studies.plan import plan_study
from tests.support.studies import join

SYSTEMS = ("plain", "brief", "wordy")
EVERY_KIND = [
    {"name": "tone", "text": "What is its tone?", "options": ["Warm", "Cold"]},
    {"name": "clear", "kind": "scale", "text": "How clear?", "options": ["Not", "", "Very"], "start": -1},
    {"name": "trust", "kind": "slider", "text": "How much do you trust it?"},
    {"name": "why", "kind": "text", "text": "Why?"},
    {"name": "faithful", "kind": "comparison", "text": "Which is more faithful?"},
]


def document_rows(count=4, systems=SYSTEMS):
    return [
        {
            "ORIGINAL": f"Case {n} requires {n + 2} tablets postprandially.",
            **{name: f"In {name} words, case {n} takes {n + 2} pills after meals." for name in systems},
        }
        for n in range(count)
    ]


def questions_about(position):
    return [
        {"text": f"How many pills does case {position} take?", "options": ["None", str(position + 2), "90"], "key": 1},
        {"text": f"When does case {position} take them?", "options": ["After meals", "At night"], "key": 0},
    ]


def drafted_question(study, run):
    wording = {"text": "What is wrong?", "right": "Breathing", "wrong": ["Sleep"]}
    return study.drafted_questions.create(
        project=study.project, sentence=study.dataset.sentences.first(), chat_run=run, number=0, model="m", **wording
    )


def open_design(make, owner, design, rows=None, **settings):
    """Return an open study of a design. Call it in the project's scope."""
    study = make.draft(rows or document_rows(), design=design, **settings)
    if design_of(study).has_text_questions:
        actions.set_text_questions(
            study, {each: questions_about(each.position) for each in study.dataset.sentences.all()}
        )
    actions.clear_study(study, owner=owner, digest=plan_study(study).digest)
    actions.open_study(study)
    return study


def first_option(assignment, field):
    return "0"


def reply(study, name, assignment, fill=first_option, choice="a"):
    """Answer an assignment, with `fill` giving what the form sends for each field, and return the next one."""
    design = design_of(study)
    if assignment.kind != "pair":
        return advance(study=study, secret=name, answer=(assignment.key, Choice(assignment.wanted))).current
    if study.closed_book:
        advance(study=study, secret=name, read=assignment.key)
    form = {field.name: fill(assignment, field) for field in design.fields(study, assignment)}
    answer = (assignment.key, Choice(choice) if design.compares else None)
    return advance(study=study, secret=name, answer=answer, form=form).current


def read_all(study, *names, **how):
    """Have each reader answer all that they are given, and return their assignments by name."""
    seen = {name: [] for name in names}
    for name in names:
        assignment = join(study, name)
        while assignment:
            seen[name].append(assignment)
            assignment = reply(study, name, assignment, **how)
    return seen
