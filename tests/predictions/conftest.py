import pytest

from annotations.jobs.runner import run_next_chunk
from annotations.studies import selection


@pytest.fixture(autouse=True)
def same_sample(monkeypatch):
    """Draw the same sample every time. The product seeds it by the dataset's ID, which depends on earlier tests."""
    draw = selection.draw_across_groups
    monkeypatch.setattr(selection, "draw_across_groups", lambda *given, seed: draw(*given, seed=1))


@pytest.fixture
def api(api_for, owner):
    return api_for(owner)


@pytest.fixture
def run_model(api, fake_chat):
    """Plans a model's requests at a path of the API, clears them and waits for the replies. Returns the plan."""

    def run(path, **settings):
        planned = api.post(path, {"model": "small"} | settings, format="json")
        assert planned.status_code == 201, planned.text
        plan = planned.json()
        assert api.post(f"/api/chat-plans/{plan['id']}/clear/", {"digest": plan["digest"]}).status_code == 200
        while run_next_chunk("chat"):
            pass
        return plan

    return run
