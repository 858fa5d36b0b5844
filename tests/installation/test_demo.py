"""The demo's studies of the designs beyond gain."""

import pytest

from annotations import demo
from annotations.demo import simulation
from annotations.models import Seat, Study
from annotations.models.review import Sample
from annotations.results.planning import plan_size
from annotations.studies.designs import DESIGNS

pytestmark = pytest.mark.in_project


def test_an_interrupted_demo_ends_with_every_design_and_full_results(project, owner, client, monkeypatch):
    answer, count = simulation._answer, iter(range(10_000))

    def interrupted(*arguments):
        if next(count) in (60, 300):
            raise KeyboardInterrupt
        return answer(*arguments)

    monkeypatch.setattr(simulation, "_answer", interrupted)
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            demo.add_other_designs(project, owner)
    demo.add_other_designs(project, owner)

    to_try, finished = (list(Study.objects.filter(simulated=each)) for each in (False, True))
    assert sorted(each.design for each in to_try) == sorted(set(DESIGNS) - {"gain"})
    assert all("I agree: start" in client.get(each.judge_path, follow=True).text for each in to_try)
    assert [each.state for each in finished] == ["closed"] * 3
    assert not Seat.objects.filter(study__simulated=True).exclude(state=Seat.State.FILLED).exists()
    assert all(plan_size(pilot=each.pk)["simulated"] for each in finished)

    client.force_login(owner)
    simulated, *to_review = Sample.objects.order_by("pk")
    assert "Harmful errors per document" in client.get(f"/samples/{simulated.pk}/").text
    assert [each.is_representative for each in to_review] == [True, False]
