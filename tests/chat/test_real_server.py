import pytest

from annotations.chat.plans import clear_plan
from annotations.chat.systems import plan_systems
from annotations.jobs.runner import run_next_chunk
from tests.support.real_chat import MODEL, real_chat


@pytest.mark.in_project
def test_a_real_server_makes_a_system_and_its_cut_replies_are_missing(make, project, owner, tmp_path, monkeypatch):
    dataset = make.dataset([{"ORIGINAL": "What is the capital of France?"}])
    with real_chat(tmp_path) as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        for limit in (40, 2):
            plan = plan_systems(dataset=dataset, models=[MODEL], prompts=["{text}"], reply_tokens=limit)
            clear_plan(plan, owner=owner, digest=plan.digest)
            assert run_next_chunk("chat")
    whole, cut = dataset.systems.filter(ready=True)
    assert "Paris" in whole.outputs.get().text
    assert next(iter(whole.provenance["answered_by"])).startswith(MODEL)
    assert (cut.outputs.count(), cut.provenance["missing"], cut.provenance["reply_tokens"]) == (0, {"cut off": 1}, 2)
