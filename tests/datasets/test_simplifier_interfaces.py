import pytest

from annotations.jobs.runner import run_next_chunk
from annotations.models import Study
from annotations.studies.selection import study_sentences
from tests.support.samples import as_csv

ROWS = [
    {
        "ORIGINAL": "She has florbitis in her left arm.",
        "REFERENCE": "She has pain in her left arm.",
        "llm": "She has pain.",
    },
    {"ORIGINAL": "There is mild pretibial edema.", "REFERENCE": "There is mild swelling over the shin.", "llm": ""},
]


@pytest.fixture
def call(owner, api_for):
    client = api_for(owner)

    def request(method, path, **data):
        response = getattr(client, method)(f"/api/{path}/", data, format="json")
        assert response.status_code < 300, response.text
        if response.status_code != 202:
            return response.data
        while run_next_chunk("compute"):
            pass
        job = request("get", f"jobs/{response.data['id']}")
        assert job["state"] == "done", job["error"]
        return job

    return request


def test_a_system_keeps_the_terms_it_ran_with_and_can_be_run_again(make, project, call):
    dataset = f"datasets/{make.dataset(ROWS).pk}"
    (term,) = call("post", f"projects/{project.pk}/terms", term="florbitis", replacement="pain")["results"]
    first = call("post", f"{dataset}/simplify", alpha=0)
    call("delete", f"terms/{term['id']}")
    call("post", f"{dataset}/simplify", like=first["system"], name="again")
    call("post", f"{dataset}/simplify", alpha=0, name="later")

    outputs = call("get", f"{dataset}/sentences")["results"][0]["outputs"]
    assert outputs["laymaker"]["text"] == outputs["again"]["text"] == ROWS[0]["REFERENCE"]
    assert outputs["later"]["text"] == ROWS[0]["ORIGINAL"]
    (flagged,) = call("get", f"{dataset}/sentences", flagged="llm")["results"]
    assert flagged["outputs"]["llm"]["flags"] == ["loses side left"]


def test_the_rows_of_a_document_share_its_definitions(make, call):
    texts = [("a", "He had a TIA."), ("a", "We gave total intravenous anesthesia (TIA)."), ("b", "She had a TIA.")]
    dataset = f"datasets/{make.dataset([{'DOCUMENT': name, 'ORIGINAL': text} for name, text in texts]).pk}"
    call("post", f"{dataset}/simplify", alpha=0)
    first, _, other = (each["outputs"]["laymaker"]["text"] for each in call("get", f"{dataset}/sentences")["results"])
    assert (first, other) == ("He had a TIA.", "She had a mini-stroke.")


def test_adding_a_term_says_where_it_will_not_be_used(client, owner, project, call):
    terms = f"projects/{project.pk}/terms"
    assert call("post", terms, term="florbitis", replacement="pain")["cautions"] == []
    assert "also blocked" in call("post", terms, term="Florbitis")["cautions"][0]
    assert "never be found" in call("post", terms, term="very " * 13, replacement="so")["cautions"][0]
    client.force_login(owner)
    page = client.post(f"/{terms}/", {"term": "infarction", "replacement": "dead spot", "language": "en"}, follow=True)
    assert "not replaced inside the built-in longer terms" in page.text


def test_the_command_reads_a_document_and_prints_each_line(laymaker):
    lines = ["Bodily pain (BP) runs down both lower", "extremities, with dyspnea.", "", "The cuff BP is 120/80 mmHg."]
    printed = laymaker.lines("simplify", "-", "--alpha", "0", input="\n".join(lines))
    assert [each["original"] for each in printed] == lines
    spans = [[each["original"][edit["start"] : edit["end"]] for edit in each["replacements"]] for each in printed]
    assert spans == [[], ["dyspnea"], [], []]


def test_a_refused_trial_keeps_its_text_and_says_what_to_do(client, owner, project):
    client.force_login(owner)
    page = client.post(f"/projects/{project.pk}/try/", {"text": "Mild dyspnea.", "language": "en", "method": "nts"})
    assert "Mild dyspnea.</textarea>" in page.text
    assert "needs a model: choose one from `laymaker train seq2seq`" in page.text


@pytest.mark.in_project
def test_the_convergence_ablation_is_one_study_on_the_sentences_that_differ(make, project, call):
    for term, replacement in (("pretibial edema", "shin puffiness"), ("puffiness", "swelling")):
        call("post", f"projects/{project.pk}/terms", term=term, replacement=replacement)
    dataset = f"datasets/{make.dataset(ROWS).pk}"
    for name, rounds in (("one round", 1), ("converged", 5)):
        call("post", f"{dataset}/simplify", alpha=0, name=name, max_rounds=rounds)
    created = call("post", f"{dataset}/studies", systems=["one round", "converged"], only_differing=True)

    study = Study.objects.get(pk=created["id"])
    assert study_sentences(study, "text") == [(ROWS[1]["ORIGINAL"],)]
    assert [system.config["max_rounds"] for system in study.systems.all()] == [1, 5]
    assert call("get", f"studies/{study.pk}/preview")["pairs"] == 2


def test_trying_and_tuning_through_the_api_agree_with_the_command(make, project, call, laymaker):
    tried = call("post", f"projects/{project.pk}/try", text="Mild dyspnea.")["result"]
    assert all(each["score"] < 0 for each in tried["replacements"][0]["candidates"])
    assert laymaker.lines("simplify", "-", "--explain", input="Mild dyspnea.") == [tried]

    rows = ROWS * 14
    tuned = call("post", f"datasets/{make.dataset(rows).pk}/tune")["result"]
    by_command = laymaker.json("tune", laymaker.file("dev.csv", as_csv(rows)))
    assert [point["sari"] for point in tuned["curve"]] == pytest.approx(
        [point["sari"] for point in by_command["curve"]]
    )


@pytest.mark.parametrize(
    "settings", [{"model": "/etc"}, {"model": "someone/else"}, {"vocabularies": ["../x"]}, {"method": "nts"}]
)
def test_a_web_user_can_name_only_what_the_server_offers(project, owner, api_for, settings):
    response = api_for(owner).post(f"/api/projects/{project.pk}/try/", {"text": "Edema."} | settings, format="json")
    assert response.status_code == 400


def test_a_vocabulary_and_a_trigram_from_the_command_line_reach_a_project(laymaker):
    laymaker.file("terms.csv", "florbitis,pain\n")
    assert laymaker.json("vocabulary", "build", "mine", "--table", "terms.csv")["name"] == "mine@1"
    laymaker.run("train", "trigram", laymaker.file("lay.txt", "She has pain. It is in her arm.\n"), "--name", "lay")
    table = laymaker.file("t.csv", as_csv(ROWS))
    dataset = laymaker.json("dataset", "import", table)
    laymaker.run("term", "block", dataset["project"], "pretibial edema")
    laymaker.run(
        "dataset", "simplify", dataset["id"], "--model", "lay", "--vocabulary", "mine", "--vocabulary", "builtin"
    )

    system = laymaker.json("dataset", "systems", dataset["id"])[-1]
    assert system["config"]["vocabularies"] == ["mine@1", "builtin"]
    assert system["provenance"]["model_revision"].startswith("sha256:")
    texts = [each["outputs"]["laymaker"]["text"] for each in laymaker.lines("dataset", "sentences", dataset["id"])]
    assert texts == [ROWS[0]["REFERENCE"], ROWS[1]["ORIGINAL"]]
    assert [(each["system"], each["flags"]) for each in laymaker.json("check", table)] == [("llm", ["loses side left"])]
