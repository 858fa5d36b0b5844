"""Datasets in any language, the shipped catalogues, and a Project's tables of strings."""

import csv
import io
import re
from concurrent.futures import ThreadPoolExecutor
from gettext import GNUTranslations
from pathlib import Path

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from django.template import Context, Template
from django.template.loader import render_to_string
from django.utils.translation import gettext, ngettext

from annotations.core.strings import lines_in, messages
from annotations.core.wording import PLACEHOLDER, PROMISES, SHIPPED, speaking
from annotations.datasets.actions.importing import import_dataset
from annotations.datasets.queries import run_config
from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from annotations.languages.actions import remove_strings, upload_strings
from annotations.models import Study
from annotations.studies import actions
from annotations.studies.follow_ups import add_systems
from annotations.studies.plan import plan_study, preview
from simplifier.errors import InputError
from simplifier.giveaways import clean
from simplifier.languages import direction, language_code, language_name, word_count
from simplifier.metrics.automatic import score_system
from tests.support.designs import document_rows
from tests.support.paid import Participant

ROOT = Path(__file__).parents[2]
SOURCES = [path.read_text("utf-8") for path in (*ROOT.glob("templates/**/*.*"), *ROOT.glob("annotations/**/*.py"))]
QUESTION = "Which text is easier to understand?"


def table(*rows):
    text = io.StringIO()
    csv.writer(text).writerows([("English", "Your wording", "For the number"), *((*row, "")[:3] for row in rows)])
    return InputFile("strings.csv", text.getvalue().encode())


def draft_in(project, language):
    file = read_dataset(InputFile("t.csv", b"ORIGINAL,out\nEdema.,Swelling.\n"))
    return actions.create_study(dataset=import_dataset(project=project, name="t", file=file, language=language))


def opened(study, owner):
    actions.clear_study(study, owner=owner, digest=plan_study(study).digest)
    actions.open_study(study)
    study.refresh_from_db()
    return study


def test_a_language_is_understood_as_people_type_it():
    typed = ["FR", " French", "fra", "pt_br", "zh-hant", "greek", "iw"]
    assert list(map(language_code, typed)) == ["fr", "fr", "fr", "pt-BR", "zh-Hant", "el", "he"]
    assert (language_name("pt-BR"), direction("fa"), direction("ku")) == ("Portuguese (Brazil)", "rtl", "ltr")
    for wrong in ("", "xx", "und", "Frnch", "fr,de", "../fr"):
        with pytest.raises(InputError, match="Give its code"):
            language_code(wrong)


def test_scripts_without_spaces_are_counted_and_scored_by_their_characters():
    translations = ["患者有高血压和糖尿病。", "患者は高血圧と糖尿病です。", "ผู้ป่วยมีความดันโลหิตสูงและเบาหวาน"]
    assert all(6 <= word_count(each) <= 9 for each in [*translations, "He has high blood pressure and diabetes."])
    scores = score_system(["患者有高血压。"], ["病人的血压很高。"], [["病人的血压高。"]], language="zh")
    assert 20 < scores["bleu"] < 100 and "13a+char" in scores["signatures"]["sari"]
    assert scores["rare_words"] is None and set(scores["language_limits"]) == {"readability", "rare_words", "overlap"}


@pytest.mark.in_project
def test_what_does_not_know_french_says_so(project):
    study = draft_in(project, "French")
    shown = preview(study, plan_study(study))
    assert set(shown["language_limits"]) == {"giveaways", "identifiers"} and "model-written" in shown["wording_notice"]
    assert clean("**Dose** : 5 %", "fr") == "Dose : 5 %"
    with pytest.raises(InputError, match="not for French"):
        run_config(study.dataset)


@pytest.mark.parametrize("language", sorted(SHIPPED.keys() - {"en"}))
def test_everything_marked_for_translation_has_one(language):
    with Path(settings.LOCALE_PATHS[0], language, "LC_MESSAGES/django.mo").open("rb") as file:
        catalogue = GNUTranslations(file)._catalog
    pattern = r'(?:translate |gettext\w*\(\s*|\b_\(\s*)"([^"]+)"(?:\s*\)| [%a|])'
    marked = {text for source in SOURCES for text in re.findall(pattern, source)}
    assert len(marked) > 50 and marked - {each.singular for each in messages()} == set()
    for singular, plural, _ in messages():
        for key, english in {(singular, 0): singular, (singular, 1): plural}.items() if plural else [(singular,) * 2]:
            assert sorted(PLACEHOLDER.findall(catalogue[key])) == sorted(PLACEHOLDER.findall(english)), english


def test_nothing_translates_in_a_way_that_drops_or_trusts_uploaded_strings():
    forbidden = r"translation import .*\boverride\b|{% load [^%]*i18n|{[{%][^}]*[ :=]_\(|format_html\(\s*n?gettext"
    assert [found for source in SOURCES for found in re.findall(forbidden, source)] == []


@pytest.mark.in_project
def test_a_study_keeps_the_table_that_it_opened_with_and_shows_it_as_text(project, owner):
    study = draft_in(project, "ar")
    rows = [(QUESTION, "أيهما أسهل؟"), ("A is easier", "<b>أ</b> 100%"), ("Skip this pair", '<i>"%s" 5%')]
    uploaded = upload_strings(project=project, language="Arabic", file=table(*rows))
    study.refresh_from_db()
    assert study.question == "أيهما أسهل؟" and "lacks" in preview(study, plan_study(study))["wording_notice"]
    opened(study, owner)
    remove_strings(uploaded)

    page = Participant(study.judge_path, style=lambda texts: "a").agree().page
    assert '<html lang="ar" dir="rtl">' in page and "B is easier" in page
    assert "&lt;b&gt;أ&lt;/b&gt; 100%" in page and "&lt;i&gt;&quot;%s&quot; 5%<" in page
    later = Participant(opened(draft_in(project, "ar"), owner).judge_path, style=lambda texts: "a").agree().page
    assert '<html lang="en">' in later and "A is easier" in later


def test_uploaded_strings_have_plurals_and_stay_in_their_thread():
    one, many = "You judged %(counter)s pair.", "You judged %(counter)s pairs."
    assert [line.number for line in lines_in("pl") if line.message.singular == one] == ["1", "2", "5"]
    forms = "You judged {{ counter }} pair.{% plural %}You judged {{ counter }} pairs."
    tag = "{% blocktranslate count counter=n %}" + forms + "{% endblocktranslate %}"
    with speaking("pl", {one: {"2": "<%(counter)s> pary, 5%"}, "Yes": {"": "Tak"}}), ThreadPoolExecutor() as pool:
        assert Template(tag).render(Context({"n": 23})) == "&lt;23&gt; pary, 5%"
        assert ngettext(one, many, 25) == many
        assert (gettext("Yes"), pool.submit(gettext, "Yes").result()) == ("Tak", "Yes")


@pytest.mark.in_project
@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (("Hello %(name)s,", "Salut,"), r"row 2.*Your wording.*%\(name\)s is missing"),
        (("Yes", "%(name)s"), "has no placeholder"),
        (("Yeah", "Ouais"), "no such string"),
        (("Yes", ""), "nothing to upload"),
    ],
)
def test_a_mistake_in_a_table_is_named(project, row, cause):
    with pytest.raises(InputError, match=cause):
        upload_strings(project=project, language="fr", file=table(row))


def test_a_downloaded_table_is_filled_in_and_uploaded_through_the_api(project, owner, api_for):
    api, address = api_for(owner), f"/api/projects/{project.pk}/strings"
    rows = list(csv.reader(io.StringIO(api.get(f"{address}.csv?language=he").getvalue().decode("utf-8-sig"))))
    text = io.StringIO()
    csv.writer(text).writerows([rows[0], *([*row[:3], f"א {row[0]}", row[4]] for row in rows[1:])])
    file = SimpleUploadedFile("he.csv", text.getvalue().encode())
    summary = api.post(f"{address}/", {"language": "HE", "file": file}, format="multipart").json()
    assert (summary["missing"], summary["strings"], summary["direction"]) == (0, len(rows) - 1, "rtl")
    assert api.get(f"{address}/").json()["results"] == [summary]
    assert api.delete(f"/api/strings/{summary['id']}/").status_code == 204


def test_uploaded_strings_cannot_take_away_what_readers_must_be_told():
    context = {"has_right_answers": True, "study": Study(watch=True), "total": 3}
    with speaking("en", {promise: {"": "Welcome!"} for promise in PROMISES}):
        page = render_to_string("judging/consent.html", context)
    assert [f"Welcome! ({promise})" in page for promise in PROMISES] == [True, True]


@pytest.mark.in_project
def test_a_study_that_reuses_answers_keeps_the_wording_under_which_they_were_given(make, project, owner):
    def word(**strings):
        rows = {QUESTION: strings["question"], "A is easier": strings["a"]}
        upload_strings(project=project, language="en", file=table(*rows.items()))

    word(question="Which is clearer?", a="A is clearer")
    first = make.study(document_rows(), systems=["plain"])
    actions.close_study(first)
    again = actions.create_study(dataset=first.dataset, reuse=[first.pk])

    word(question="Which is plainer?", a="A is plainer")
    for draft in (again, add_systems(first, systems=["brief"])):
        actions.update_draft(draft, judges=2)
        shown = preview(draft, plan_study(draft))
        assert "reused study" in shown["wording_notice"] and shown["worker_page"]["answers"][0] == "A is clearer"
        assert (opened(draft, owner).protocol(), draft.has_own_question) == (first.protocol(), False)
