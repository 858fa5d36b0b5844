import json
import re
from datetime import date, timedelta

import pytest

from annotations.crowds.entrances import add_panel, invite, revoke_entrance
from annotations.crowds.evidence import study_workers
from annotations.datasets.actions.importing import import_dataset
from annotations.files.datasets import read_dataset
from annotations.files.text import InputFile
from annotations.judging.withdrawal import schedule_erasure
from annotations.models import Assignment, Judgement, Participation, Worker
from annotations.results.pairs import export_judgements
from annotations.results.queries import study_results
from annotations.studies import actions
from annotations.studies.plan import plan_study
from simplifier.errors import InputError
from tests.support import paid
from tests.support.paid import Participant, sync, take_part
from tests.support.studies import ONE_PAIR, judge_all, on_link

ETHICS = {"approval": "Board <7>", "contact": "ethics@example.org", "warning": "Mentions blood.", "debrief": "Why."}


@pytest.mark.in_project
def test_consent_is_stored_with_its_version_and_declining_stores_nothing(make):
    study = make.study(ONE_PAIR, **ETHICS)
    person = Participant(f"{study.judge_path}?worker=w")
    assert all(text in person.page for text in ("Board &lt;7&gt;", "ethics@example.org", "Mentions blood."))
    assert "chose not to take part" in person.open(f"{person.link}&decline=1").page
    assert not Worker.objects.exists()

    assert "Why." in person.open().agree().judge().page
    assert Participation.objects.get().consent_version == study.consent_version
    assert study.consent_version != make.draft(ONE_PAIR, **ETHICS | {"contact": "other"}).consent_version


@pytest.mark.in_project
def test_withdrawal_erases_answers_everywhere_and_makes_new_snapshots(make):
    study = make.study(ONE_PAIR, judges=2)
    person = on_link(study, "leaver").judge()
    judge_all(study, "stayer")
    actions.close_study(study)
    later = make.study(ONE_PAIR, judges=2, reuse=[study.pk])

    assert "erased" in person.withdraw().page
    results = study_results(study)
    assert (results["snapshot"], results["judgements"]["counted"], len(make.export(study))) == (2, 1, 1)
    assert later.seats.filter(state="open").count() == 1
    assert (Judgement.objects.count(), Assignment.objects.count(), Participation.objects.count()) == (1, 1, 1)
    assert sorted(Worker.objects.values_list("external_id", flat=True)) == ["", "stayer"]
    assert person.open(person.url).status == 404


@pytest.mark.in_project
def test_withdrawing_under_someone_elses_id_leaves_their_other_study_alone(make):
    theirs, other = make.study(ONE_PAIR), make.study(ONE_PAIR)
    on_link(theirs, "w").judge()
    impostor = on_link(other, "w").withdraw()
    assert (len(make.export(theirs)), Worker.objects.get().external_id) == (1, "w")
    assert impostor.open().agree().status == 409


@pytest.mark.in_project
def test_a_paid_worker_who_withdraws_is_still_paid(make, prolific):
    study = make.study()
    sync(started := paid.start(study, "prolific"))
    person = paid.arrive(prolific).agree().judge().withdraw()
    prolific.complete(person.name, person.code)
    sync(started)
    assert (person.submission["status"], make.export(study), Worker.objects.get().external_id) == ("APPROVED", [], "")


@pytest.mark.in_project
def test_ids_are_exported_only_on_request_and_erased_on_the_day(make, prolific, client, owner):
    study = make.study()
    sync(started := paid.start(study, "prolific"))
    person = take_part(prolific)
    ids = (person.submission["participant"], person.name)
    client.force_login(owner)

    def download(path):
        return b"".join(client.get(f"/studies/{study.pk}/{path}/").streaming_content).decode()

    assert ids[0] not in download("export/csv") + download("export/jsonl") + download("export/gain")
    schedule_erasure(study, date.today() + timedelta(days=2))
    assert ids[0] in download("identified")

    sync(started)
    schedule_erasure(study, date.today() - timedelta(days=1))
    stored = str([list(rows.values()) for rows in (Worker.objects, started.submissions, started.ledger)])
    assert not any(each in stored + download("identified") for each in ids)
    assert {json.loads(line)["worker_id"] for line in export_judgements(study, "jsonl", with_ids=True)} == {""}
    assert study_workers(study, ids[0])[0]["counted"] == len(make.export(study)) > 0


def test_a_panel_link_takes_its_own_parameter_and_sends_workers_back(make):
    study = make.study(ONE_PAIR)
    addresses = {
        "completion_url": "https://panel.example/done?who={id}&c={code}",
        "screen_out_url": "https://panel.example/out/{id}",
    }
    with pytest.raises(InputError, match="completion_url"):
        add_panel(study=study, name="Bad", completion_url="javascript:alert(1)")
    panel = add_panel(study=study, name="Connect", id_parameter="pid", completion_code="C0DE", **addresses)

    assert Participant(panel.path).status == 400
    assert Participant(f"{panel.path}?pid=x").agree(training="").status == 400
    assert (
        Participant(f"{panel.path}?pid=a%26b").agree().judge().return_to
        == "https://panel.example/done?who=a%26b&c=C0DE"
    )
    nurse = Participant(f"{panel.path}?pid=n").agree(training="yes")
    assert (nurse.texts, nurse.code, nurse.return_to) == ([], None, "https://panel.example/out/n")
    assert [(each["route"], each["verified"]) for each in make.export(study)] == [("panel", False)]


@pytest.mark.in_project
def test_an_invitation_resumes_on_any_device_until_it_is_revoked(make):
    study = make.study()
    first, second = invite(study=study, names=["P-01", " P-02 ", "P-01", ""])
    assert invite(study=study, names=["P-02"]) == [second]
    phone = Participant(first.path).agree().judge(2)
    assert Participant(first.path).texts == phone.texts != []
    revoke_entrance(first)
    assert (phone.open().status, Participant(second.path).status) == (404, 200)
    assert "Pair 3 of" in Participant(invite(study=study, names=["P-01"])[0].path).page


@pytest.mark.in_project
def test_a_panels_workers_can_finish_after_its_link_is_revoked_or_their_id_was_erased_elsewhere(make):
    old, new = make.study(ONE_PAIR), make.study(ONE_PAIR)
    panels = [add_panel(study=each, name="Panel", completion_url="https://panel.example/{id}") for each in (old, new)]
    Participant(f"{panels[0].path}?participantId=p").agree().judge()
    schedule_erasure(old, date(2020, 1, 1))
    person = Participant(f"{panels[1].path}?participantId=p").agree()
    schedule_erasure(old, date(2020, 1, 1))
    revoke_entrance(panels[1])
    assert person.judge().return_to == "https://panel.example/p"
    assert "not taking new workers" in Participant(f"{panels[1].path}?participantId=q").page


@pytest.mark.in_project
def test_a_spanish_study_speaks_spanish(project, owner):
    file = read_dataset(InputFile("t.csv", "ORIGINAL,out\nEdema.,Hinchazón.\n".encode()))
    dataset = import_dataset(project=project, name="t", file=file, language="es")
    study = actions.create_study(dataset=dataset, practice=True, background=True)
    actions.clear_study(study, owner=owner, digest=plan_study(study).digest)
    actions.open_study(study)

    person = Participant(study.judge_path, style=lambda texts: "a")
    pages = [person.page, person.agree().page, person.judge(2).page, person.judge().page, person.withdraw().page]
    assert all('<html lang="es">' in page for page in pages)
    assert "¿Qué texto es más fácil de entender?" in pages[2]
    assert not re.search(r"\b(the|you|your|this|is)\b", re.sub("<.*?>", " ", " ".join(pages)), re.I)
