"""A corpus from its import through the job, batches and reviews to its export."""

import json
import re
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from django_scopes import scope, scopes_disabled

from annotations.core.erasure import purge
from annotations.corpora import actions, aligning
from annotations.corpora.actions import dataset_from_corpus, draw_batch
from annotations.corpora.files import read_corpus_file
from annotations.corpora.queries import accepted_pairs, corpus_summary, job_of
from annotations.files.text import InputFile
from annotations.jobs.runner import run_next_chunk, run_to_end
from annotations.models.corpora import Corpus, Document, Link
from annotations.projects.accounts import create_user
from annotations.projects.actions import set_role
from annotations.review.actions.queues import invite, revoke_link
from annotations.review.queries.queues import queue_summary
from simplifier.alignment.settings import Settings
from simplifier.errors import InputError
from tests.support.corpora import LEAFLET, PROSPECTO, files_of, zipped
from tests.support.review import Person, let_holds_lapse

pytestmark = pytest.mark.in_project

MESSAGES = ("data-kept", "data-offline", "data-stale")


class Clinician(Person):
    """Sends the ticks as the page has them, unless others are given."""

    def __init__(self, queue, name, **part):
        super().__init__(queue, name)
        vars(self.reviewer).update(part)
        self.reviewer.save()

    @property
    def ticks(self):
        boxes = {side: self.page.select(f"[name={side}][checked]") for side in ("source", "target")}
        return {side: [int(box["value"]) for box in each] for side, each in boxes.items()}

    def send(self, status=200, **fields):
        if self.page is None:
            self.open()
        return super().send(status, **self.ticks | fields)

    def answer(self, keys):
        for key in keys:
            self.send(**({"label": "accepted"} if key == "1" else {"rejection": f"criterion-{key}"}))
        return self

    def discuss(self):
        self.in_discussion = True
        return self.open()


@pytest.fixture
def load(project):
    def corpus(name, data, run=True, **settings):
        made = actions.import_corpus(
            project=project, files=read_corpus_file(InputFile(name, data)), settings=Settings(**settings)
        )
        if run:
            run_to_end(job_of(made), lambda job: None)
        return made

    return corpus


@pytest.fixture
def paired(load):
    def corpus(count, more=(), **settings):
        rows = [f"doc\tleaflets\tPyrexia on day {n}.\tFever on day {n}." for n in range(count)]
        return load("a.tsv", "\n".join(["FILE_ID\tCOLLECTION\tSOURCE\tTARGET", *rows, *more]).encode(), **settings)

    return corpus


def originals(batch):
    return list(batch.queue.items.filter(batch=batch.number).order_by("number").values_list("original", flat=True))


def test_an_interrupted_job_neither_repeats_nor_doubles_its_work(load, monkeypatch):
    monkeypatch.setattr(actions, "CHARACTERS_PER_CHUNK", 1800)
    files = {name: text for n in range(7) for name, text in files_of(LEAFLET, f"d{n}").items()}
    corpus, records, aligned = load("a.zip", zipped(files), run=False), aligning.link_records, []

    def dying(pair, *more):
        if len(aligned) == 4:
            aligned.append("died")
            raise SystemExit
        aligned.append(pair.name)
        return records(pair, *more)

    monkeypatch.setattr(aligning, "link_records", dying)
    job = job_of(corpus)
    assert job.chunks.count() == 3
    with pytest.raises(SystemExit):
        run_to_end(job, lambda job: None)
    with pytest.raises(InputError, match="not fully aligned"):
        draw_batch(corpus)
    job.chunks.update(due_at=timezone.now() - timedelta(seconds=1))  # The dead worker's lease ends.
    run_to_end(job, lambda job: None)
    aligning.align_documents(corpus, 0, 7)  # As a second worker with a stale lease would.

    assert aligned == ["d0", "d1", "d2", "d3", "died", "d4", "d5", "d6"]
    total = corpus_summary(corpus)["total"]
    assert corpus.links.count() == total["links"] == 7 * len(LEAFLET["links"])
    assert (total["source"]["texts"], total["target"]["sentences"], total["flags"]["identical"]) == (7, 42, 7)


def test_batches_are_seeded_disjoint_and_shared_between_sources(paired):
    more = [f"trial {n}\ttrials\tEmesis in week {n}.\tSick in week {n}." for n in range(4)]
    first, again, other = (draw_batch(paired(30, more), size=6, seed=seed) for seed in (1, 1, 2))
    rest = draw_batch(first.queue.corpus, size=100)

    assert originals(first) == originals(again) != originals(other)
    assert sum("Emesis" in text for text in originals(first)) == 3
    assert len({*originals(first), *originals(rest)}) == rest.queue.size == 34
    assert all("Emesis" in text for text in originals(draw_batch(other.queue.corpus, collections=["trials"])))
    with pytest.raises(InputError, match="No link"):
        draw_batch(first.queue.corpus)


def test_a_repeated_pair_is_reviewed_once_and_an_identical_one_never(load):
    files = files_of(LEAFLET, "a", "x/") | files_of(LEAFLET, "b", "y/")
    corpus = load("a.zip", zipped(files))
    lowest = min(corpus.links.values_list("score", flat=True))
    assert draw_batch(corpus, max_score=lowest).size == 1
    queue = draw_batch(corpus).queue
    for name in "AB":
        Clinician(queue, name).answer("111")

    pairs = list(accepted_pairs(corpus))
    assert queue.size == len(pairs) == 3
    assert not any("children" in each["source_text"] for each in pairs)
    assert {tuple(place["document"] for place in each["proposed_in"]) for each in pairs} == {("a", "b")}
    assert pairs[0]["proposed"]["made_with"]["model_revision"]


def test_kappa_yield_and_reasons_come_from_the_independent_answers(paired):
    corpus = paired(10)
    draw_batch(corpus, size=6)
    queue = draw_batch(corpus, size=4).queue
    Clinician(queue, "A").answer("111144" + "1155")
    Clinician(queue, "B").answer("111454" + "1155")
    Clinician(queue, "C", adjudicates=True).answer("3")

    summary = queue_summary(queue)
    agreement, links = summary["agreement"], summary["links"]
    assert [each["kappa"] for each in agreement["batches"]] == pytest.approx([2 / 3, 1])
    assert (agreement["raw"], agreement["kappa"]) == pytest.approx((0.9, 0.8))
    assert (agreement["kappa_mean"], agreement["kappa_sd"]) == pytest.approx((0.8, (4 / 75) ** 0.5))
    assert [each["yield"] for each in links["batches"]] == [0.5, 0.5]
    assert list(links["reasons"].values()) == [0, 1, 2, 3, 0]


def test_a_stand_in_and_a_batch_that_has_just_begun_hardly_move_kappa(paired):
    corpus = paired(24)
    draw_batch(corpus, size=22)
    queue = draw_batch(corpus, size=2).queue
    Clinician(queue, "A").answer("14" * 12)
    revoke_link(Clinician(queue, "B").answer("14" * 10).reviewer)
    let_holds_lapse()
    Clinician(queue, "C").answer("11" + "11")

    agreement = queue_summary(queue)["agreement"]
    assert [(each["items"], each["kappa"]) for each in agreement["batches"]] == [(20, 1), (2, 0), (2, 0)]
    assert (agreement["raw"], agreement["kappa"], agreement["kappa_mean"]) == pytest.approx((22 / 24, 5 / 6, 5 / 6))


def test_a_batch_belongs_to_two_reviewers_until_a_link_ends(paired):
    corpus = paired(4)
    draw_batch(corpus, size=2)
    queue = draw_batch(corpus, size=2).queue
    first, second, third = (Clinician(queue, name) for name in "ABC")
    first.answer("1")
    second.open()

    assert third.open().item == 3
    assert "two reviewers already" in third.send(400, item=2, label="accepted").text("#problem")
    assert third.answer("11").item is None
    revoke_link(second.reviewer)
    assert third.open().item == 2


def test_extending_relinking_and_adding(paired):
    corpus = paired(6)
    queue = draw_batch(corpus, size=2).queue
    (one, two), people = [each.link.source[0] for each in queue.items.order_by("number")], []
    free = sorted(set(range(6)) - {one, two})
    for name in "AB":
        people.append(person := Clinician(queue, name))
        assert "Tick one passage" in person.send(400, label="accepted", target=[one, *free[:2]]).text("#problem")
        assert "another pair" in person.send(400, label="accepted", source=free[0], target=free[1]).text("#problem")
        person.send(label="accepted", source=one, target=[one, free[0]])
        if name == "A":
            for _ in range(2):
                assert person.send(add="", source=free[2], target=free[3]).item == 2
        person.send(label="accepted", target=free[1])
    assert people[0].item is None and len(list(accepted_pairs(corpus))) == 2
    people[1].answer("1")

    pairs = list(accepted_pairs(corpus))
    assert [(each["change"], each["target"], each["added"]) for each in pairs] == [
        ("extended", sorted([one, free[0]]), False),
        ("relinked", [free[1]], False),
        ("", [free[3]], True),
    ]
    assert pairs[1]["target_text"] == f"Fever on day {free[1]}."
    summary = queue_summary(queue)
    assert [summary["links"][name] for name in ("drawn", "extended", "relinked", "added")] == [2, 1, 1, 1]
    assert summary["agreement"]["items"] == 2


def test_reviewers_stay_blind_until_they_finish_and_then_settle_by_agreeing(paired):
    corpus = paired(2)
    queue = draw_batch(corpus).queue
    first, second = Clinician(queue, "Ada"), Clinician(queue, "Bea")
    first.send(rejection="criterion-4", comment="SECRET").answer("1")
    assert "SECRET" not in second.open().html + second.answer("1").html + second.discuss().html
    assert "not open for discussion" in second.send(400, item=1, label="accepted").text("#problem")
    second.in_discussion = False
    second.open().answer("1")

    assert "SECRET" in second.discuss().html
    for _ in range(2):
        second.send(
            item=1, source=queue.items.get(number=1).link.source, target=[0, 1], label="accepted", comment="<b>Both"
        )
    assert "your answer stands" in first.undo(400).text("#problem")
    assert first.discuss().text("#remarks").count("<b>Both") == 1
    first.send(label="accepted", target=queue.items.get(number=1).link.target)
    assert len(list(accepted_pairs(corpus))) == 1
    first.send(show=1).send(label="accepted", target=[0, 1])

    settled = next(accepted_pairs(corpus))
    assert (settled["target"], settled["discussed"]) == ([0, 1], True)
    assert [each["label"] for each in settled["reviews"]] == ["rejected", "accepted"]
    summary = queue_summary(queue)
    assert (summary["agreement"]["raw"], [each["reviewed"] for each in summary["reviewers"]]) == (0.5, [2, 2])


@pytest.mark.parametrize(("step", "status"), [({"undo": 1}, 400), ({"item": 1, "rejection": "criterion-3"}, 409)])
def test_changing_an_answer_after_the_other_opened_the_discussion_shows_nothing_of_theirs(paired, step, status):
    def page_when_the_other_presses(key):
        queue = draw_batch(paired(3)).queue
        person = Clinician(queue, "A").answer("1")
        Clinician(queue, "B").answer(key + "11").discuss()
        return person.send(status, **step).text("main")

    agreed, disputed = map(page_when_the_other_presses, "14")
    assert agreed == disputed and "your answer stands" in agreed


@pytest.fixture
def relinked(paired, project):
    """One link, which A relinked to the sentence `moved` and B rejected."""
    with scope(project=project.pk):
        queue = draw_batch(paired(4), size=1).queue
        moved = [(queue.items.get().link.target[0] + 1) % 4]
        first, second = Clinician(queue, "A").send(label="accepted", target=moved), Clinician(queue, "B").answer("4")
    return queue, first, second, moved


def exported_targets(queue):
    return [each["target"] for each in accepted_pairs(queue.corpus)]


def test_accepting_in_a_discussion_takes_the_relinked_pair_and_not_the_aligners(relinked):
    queue, first, second, moved = relinked
    for person in (second, first):
        assert person.discuss().text("#chosen-target") == f"Fever on day {moved[0]}."
        assert queue.items.get().rewrite in person.page.select(".answer")[1].text
        person.answer("1")
    assert exported_targets(queue) == [moved]


def test_an_adjudicator_accepts_the_relinked_pair_too(relinked):
    queue, _, _, moved = relinked
    Clinician(queue, "C", adjudicates=True).answer("1")
    assert exported_targets(queue) == [moved]


@pytest.mark.parametrize("chosen", [0, 1])
def test_each_reviewers_version_is_offered(paired, chosen):
    queue = draw_batch(paired(4), size=1).queue
    versions = [[(queue.items.get().link.target[0] + step) % 4] for step in (1, 2)]
    people = [Clinician(queue, f"{each}").send(label="accepted", target=each) for each in versions]
    assert [each.discuss().ticks["target"] for each in people] == versions
    for person in people:
        person.send(accept=person.page.select("[name=accept]")[chosen]["value"])
    assert exported_targets(queue) == [versions[chosen]]


def test_a_proposal_from_a_stale_page_replaces_a_later_one_only_once_that_is_seen(relinked):
    queue, first, second, moved = relinked
    first.discuss().answer("1")
    tablet = second.discuss().on_another_device()
    second.answer("5")
    tablet.send(409, label="accepted", comment="Fine")
    assert "Contradictory" in tablet.text("#remarks") and tablet.page.select_one("#comment")["value"] == "Fine"
    assert exported_targets(queue) == []
    tablet.answer("1")
    assert exported_targets(queue) == [moved]


def test_an_unsent_comment_follows_its_writer_and_is_not_shown_to_the_other(relinked):
    _, first, second, _ = relinked
    stale = first.discuss().on_another_device()
    first.send(later="", comment="Half a thought")
    assert first.on_another_device().page.select_one("#comment")["value"] == "Half a thought"
    assert "Half a thought" not in second.discuss().html

    stale.send(409, remark="", comment="Another")
    assert "Half a thought" in stale.text("#current") and "Another" in stale.text("#other")
    assert stale.choose("other").page.select_one("#comment")["value"] == "Another"
    stale.send(remark="", comment="Another")
    assert "Another" in second.open().text("#remarks")
    assert "Not sent yet" not in stale.html


def test_a_skipped_link_keeps_the_discussion_shut(paired):
    queue = draw_batch(paired(2)).queue
    Clinician(queue, "A").send(rejection="criterion-4", comment="SECRET").answer("1")
    second = Clinician(queue, "B").answer("1").send(skip="")
    assert "SECRET" not in second.discuss().html and "skipped" in second.text("form")
    assert not queue.items.filter(discussed=True).exists()
    second.in_discussion = False
    assert "SECRET" in second.open().send(revisit="").answer("1").discuss().html


@pytest.mark.parametrize("batches", [[2], [1, 1]])
def test_adding_a_link_that_both_rejected_puts_it_to_review_again(paired, batches):
    corpus = paired(2)
    queue = [draw_batch(corpus, size=size).queue for size in batches][-1]
    first, second = Clinician(queue, "A").open(), Clinician(queue, "B").answer("41")
    rejected = first.ticks
    assert "in the review now" in first.answer("4").send(add="", **rejected).text("[role=status]")
    assert "accepted that link already" in first.send(add="", **rejected).text("[role=status]")
    first.answer("1")
    assert second.open().ticks == rejected
    assert second.answer("1").item is None
    assert [each["added"] for each in accepted_pairs(corpus) if each["target"] == rejected["target"]] == [True]
    assert queue_summary(queue)["agreement"]["kappa"] == 1


def test_adding_a_link_again_does_not_get_around_the_doctor(paired):
    queue = draw_batch(paired(2)).queue
    first, second = Clinician(queue, "A").open(), Clinician(queue, "B").answer("41")
    rejected = first.ticks
    first.send(rejection="criterion-5", question="Is it safe?")
    doctor = Clinician(queue, "D", adjudicates=True, is_doctor=True).answer("5")
    first.send(add="", **rejected)
    second.open().answer("1")
    assert exported_targets(queue) == []
    assert doctor.open().ticks == rejected


def test_medical_questions_go_to_the_doctor_and_nobody_else(paired):
    corpus = paired(3)
    queue = draw_batch(corpus).queue
    Clinician(queue, "A").send(label="accepted", question="Is it fever?").answer("11")
    second = Clinician(queue, "B").answer("155")
    adjudicator, doctor = (
        Clinician(queue, "C", adjudicates=True),
        Clinician(queue, "D", adjudicates=True, is_doctor=True),
    )

    assert adjudicator.open().item == 2 and not list(accepted_pairs(corpus))
    assert "someone else" in adjudicator.send(400, item=1, rejection="criterion-5").text("#problem")
    assert "Write the question" in adjudicator.send(400, refer="").text("#problem")
    assert adjudicator.send(refer="", comment="Which day?").item == 3
    second.discuss().send(show=3).send(refer="", comment="And this?")
    assert adjudicator.open().item is None
    assert "Is it fever?" in doctor.open().html and "Which day?" in doctor.answer("1").html
    assert doctor.answer("51").item is None
    assert [(each["item"], each["settled_by"]) for each in accepted_pairs(corpus)] == [(1, "D"), (3, "D")]


def test_a_spanish_reviewer_reads_no_english(load):
    queue = draw_batch(load("a.zip", zipped(files_of(PROSPECTO, "x")), language="es")).queue
    first, second = Clinician(queue, "A"), Clinician(queue, "B")
    stale = first.on_another_device()
    pages = [first.open().page, first.send(400, label="accepted", source=[]).page, first.answer("111").page]
    pages += [second.answer("345").discuss().page, second.send(400, remark="").page, second.answer("345").page]
    pages.append(Clinician(queue, "C", adjudicates=True).open().page)
    pages.append(stale.send(409, rejection="criterion-2").page)
    stale.choose("current")

    for page in pages:
        shown = page.get_text(" ") + " ".join(page.main.attrs[name] for name in MESSAGES)
        assert page.html["lang"] == "es"
        assert not re.findall(
            r"\b(?:the|you|your|is|and|of|to|done|reviewer|accept\w*|reject\w*|reason)\b", shown, re.I
        )
    assert "Nothing more" in first.send(language="en").html and "Nothing more" in first.open().html
    revoke_link(first.reviewer)
    assert "has expired" in first.open(404).html and "ha caducado" in first.html


def test_differences_are_marked_only_between_close_texts(paired):
    rows = ["doc\tleaflets\tEmesis may occur.\tYou might be sick."]
    person, marked = Clinician(draw_batch(paired(1, rows)).queue, "A").open(), {}
    while person.item:
        marked[person.text("#chosen-target")] = [each.text for each in person.page.select("del, ins")]
        person.answer("1")
    assert marked == {"Fever on day 0.": ["Pyrexia", "Fever"], "You might be sick.": []}


def test_a_long_document_is_shown_around_the_link_until_all_is_asked_for(paired):
    person = Clinician(draw_batch(paired(300), size=1).queue, "A").open()
    assert 60 < len(person.page.select("[name=source]")) <= 121
    assert len(person.send(whole="").page.select("[name=source]")) == 300


def test_the_api_goes_from_upload_to_a_dataset(project, owner, api_for):
    api, table = api_for(owner), "SOURCE,TARGET\n=Pyrexia <5.,Fever <5.\nEmesis.,Vomiting.\n"

    def upload(text=table, **more):
        return api.post(
            f"/api/projects/{project.pk}/corpora/", {"file": SimpleUploadedFile("t.csv", text.encode()), **more}
        )

    assert "not one that this server offers" in upload(model="/etc").text
    assert upload(table + "Ragged.\n").status_code == 400 and not Corpus.objects.exists()
    path = f"/api/corpora/{upload().json()['id']}/"
    assert api.delete(path).status_code == 400
    assert run_next_chunk("compute")
    assert api.post(path + "batches/", {"collections": ["other"]}, format="json").status_code == 400
    batch = api.post(path + "batches/", {"seed": 3}, format="json").json()
    invited = api.post(f"/api/queues/{batch['queue']}/invite/", {"name": "D", "doctor": True, "language": "es"}).json()
    assert invited["letter"].startswith("Hola, D") and invited["path"] in invited["letter"]
    assert invited["path"] not in api.get(path).text
    assert api.post(path + "dataset/").status_code == 400
    queue = Corpus.objects.get().links.first().items.get().queue
    for name in "AB":
        person = Clinician(queue, name).open()
        for _ in range(2):
            person.answer("1" if "Pyrexia" in person.text("#chosen-source") else "2")

    def download(route):
        return b"".join(api.get(path + route).streaming_content).decode()

    assert download("export/tsv/") == "FILE_ID\tSOURCE\tTARGET\n2\t'=Pyrexia <5.\tFever <5.\n"
    assert json.loads(download("export/jsonl/"))["source_text"] == "=Pyrexia <5."
    assert [json.loads(line)["method"] for line in download("links/jsonl/").splitlines()] == ["given", "given"]
    assert b"criterion-2" in b"".join(api.get(f"/api/queues/{queue.pk}/export/csv/").streaming_content)
    dataset = api.post(path + "dataset/").json()["id"]
    [sentence] = api.get(f"/api/datasets/{dataset}/sentences/").json()["results"]
    assert (sentence["original"], sentence["outputs"]["REFERENCE"]["text"]) == ("=Pyrexia <5.", "Fever <5.")
    assert "never deleted" in api.delete(path).text


def test_deleting_a_corpus_or_its_project_leaves_no_text(paired, project):
    unreviewed, reviewed = paired(30), paired(2)
    invite(draw_batch(unreviewed).queue, name="A")
    actions.delete_corpus(unreviewed)
    assert (Corpus.objects.count(), Document.objects.count(), Link.objects.count()) == (1, 1, 2)
    queue = draw_batch(reviewed).queue
    Clinician(queue, "A").answer("11")
    Clinician(queue, "B").answer("12").discuss().send(comment="Why?")
    (sentence,) = dataset_from_corpus(reviewed).sentences.all()
    assert sentence.document.endswith(sentence.label.partition("#")[0])
    with scopes_disabled():
        purge(project)
        assert not Document.objects.exists()


def test_the_commands_go_from_a_table_to_a_batch(laymaker):
    table = laymaker.file("aligned.tsv", "FILE_ID\tSOURCE\tTARGET\nd\tCefalea intensa.\tMucho dolor de cabeza.\n")
    corpus = laymaker.json("corpus", "import", table, "--lang", "es")["id"]
    queue = laymaker.json("corpus", "batch", corpus)["queue"]
    assert "Hola, A" in laymaker.run("review", "invite", queue, "A", "--doctor").stdout
    shown = laymaker.run("corpus", "show", corpus).stdout
    assert re.search(r"Inflesz.*aligned +lay +1 +4 +1\.0 +4\.0 .*Batch 1, seed 0", shown, re.S)
    assert laymaker.run("corpus", "export", corpus, "--unreviewed").stdout == (laymaker.folder / table).read_text()
    assert "No pair has been accepted" in laymaker.run("corpus", "dataset", corpus, status=2).stderr


def test_adding_a_link_keeps_what_was_typed_and_holds_no_discussion_up(paired):
    corpus = paired(6)
    queue = draw_batch(corpus, size=2).queue
    draw_batch(corpus, size=4)
    first, second = Clinician(queue, "A"), Clinician(queue, "B")
    first.open()
    first.send(add="", source=["0"], target=["1"], question="Is this dose safe?")
    assert first.page.select_one("[name=question]")["value"] == "Is this dose safe?"
    first.answer("11"), second.answer("22")
    assert second.discuss().text("#question") == first.discuss().text("#question")


def test_once_people_are_invited_only_an_owner_adds_documents_and_a_leavers_link_ends(paired, project, api_for):
    corpus, member = paired(6), create_user(username="member")
    set_role(project=project, username="member", role="researcher")
    queue = draw_batch(corpus, size=2).queue
    Clinician(queue, "member")
    assert "only an owner" in api_for(member).post(f"/api/corpora/{corpus.pk}/batches/", {"size": 2}).text
    set_role(project=project, username="member", role=None)
    assert not queue.reviewers.get().has_link
