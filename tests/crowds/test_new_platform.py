"""A platform is its own folder and one line in the registry."""

import pytest

from annotations.crowds import registry
from annotations.studies.reuse import describe_donor
from tests.crowds.toy.platform import PLATFORM, Toyland
from tests.support.paid import Participant, sync
from tests.support.studies import ONE_PAIR

pytestmark = pytest.mark.in_project


@pytest.fixture
def toyland(monkeypatch):
    monkeypatch.setattr(registry, "PACKAGES", [*registry.PACKAGES, "tests.crowds.toy"])
    monkeypatch.setattr(PLATFORM, "service", Toyland())
    return PLATFORM.service


def test_a_registered_platform_recruits_has_its_workers_judge_and_pays_them(make, owner, client, toyland):
    study = make.study(ONE_PAIR, judges=2)
    client.force_login(owner)
    assert "Get a Toyland quote" in client.get(f"/studies/{study.pk}/recruit/").text
    quote = f"/studies/{study.pk}/quote/?platform=toy&hat=red"
    page = client.get(quote).text
    assert "Hat colour" in page and 'id="total">$1.00' in page
    client.post(quote, {"confirmed_cents": 100, "budget_cents": "1.00"})
    recruitment = study.recruitments.get()
    assert (sync(recruitment)["held_cents"], toyland.is_published) == (100, True)

    for guest in ("ann", "bob"):
        assert Participant(f"{recruitment.entrance.path}?guest={guest}").agree().judge().code == "TOY"
        toyland.guests[guest] = "submitted"
    sync(recruitment)
    assert "Toyland" in client.post(f"/recruitments/{recruitment.pk}/approve/", follow=True).text

    status = sync(recruitment)
    assert (status["spent_cents"], status["held_cents"]) == (100, 0)
    assert toyland.guests == {"ann": "approved", "bob": "approved"}
    readers = describe_donor(study)
    assert "2 judgements from 2 workers, collected in Toyland" in readers and "required red hats" in readers
