import json
import subprocess
import threading
from collections import Counter

import pytest
from click.testing import CliRunner

from laymaker_eval import cli
from simplifier.chat.endpoints import Endpoint
from simplifier.errors import InputError
from tests.support.fake_chat import KEY
from tests.support.installation import wait_for
from tests.support.samples import as_csv

NOTE = "PLAN\n\nMr. Alder has edema.\nA long story.\nPLAN\n"


@pytest.fixture
def simplify(fake_chat, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*options, text=NOTE):
        (tmp_path / "note.txt").write_text(text)
        return CliRunner().invoke(cli.laymaker, ["simplify", "note.txt", "--method", "chat", "--model", "m", *options])

    return run


def test_each_line_is_sent_once_and_keeps_its_place(simplify, fake_chat):
    fake_chat.faults_by_text["long story"] = "cut"
    result = simplify("--format", "jsonl")
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [each["simplified"] for each in lines] == ["PLAN", "", "MR. ALDER HAS EDEMA.", None, "PLAN"]
    assert [each["missing"] for each in lines] == [None, None, None, "cut off", None]
    assert (len(fake_chat.received), lines[2]["provenance"]["model"]) == (3, "m-2026-01-01")
    assert "Missing (cut off): 1 output, at line 4." in result.stderr
    assert KEY not in result.output

    fake_chat.answer = lambda prompt: "Two\n\nlines."
    assert simplify().stdout == "Two lines.\n\nTwo lines.\nA long story.\nTwo lines.\n"
    fake_chat.faults_by_text.clear()
    assert simplify("--whole", "--prompt", "{x} {text}").stdout == "Two\n\nlines.\n"
    assert fake_chat.prompts[-1] == "{x} " + NOTE.removesuffix("\n")


def test_beyond_loopback_nothing_is_sent_without_clearance(simplify, fake_chat, monkeypatch):
    monkeypatch.setattr(Endpoint, "is_loopback", False)
    monkeypatch.setenv("no_proxy", "*")
    refusal = simplify().exception
    assert isinstance(refusal, InputError)
    assert all(words in str(refusal) for words in ("3 texts", "tokens", "Mr. Alder", "--cleared"))
    assert not fake_chat.received
    assert simplify("--cleared").exit_code == 0


def test_a_file_stopped_by_its_cap_goes_on_from_its_replies(simplify, fake_chat, tmp_path):
    text = "".join(f"Patient {n} has edema.\n" for n in range(20))
    stopped = simplify("--replies", "kept", "--token-cap", "3000", text=text)
    assert (stopped.exit_code, "cap" in str(stopped.exception)) == (1, True)
    assert 0 < stopped.stdout.count("EDEMA") == len(fake_chat.answered) < 20
    with (tmp_path / "kept").open("a") as kept:
        kept.write('{"request": "ab')
    for _ in range(2):
        assert simplify("--replies", "kept", text=text).stdout == text.upper()
    assert len(fake_chat.answered) == 20
    assert "not a file of replies" in str(simplify("--replies", "note.txt").exception)
    assert (tmp_path / "note.txt").read_text() == NOTE


def test_a_killed_run_repeats_only_the_requests_under_way_and_stores_no_key(laymaker, fake_chat):
    laymaker.env |= fake_chat.environment | {"LAYMAKER_CHAT_REQUESTS": "4", "OPENAI_LOG": "debug"}
    texts = [f"Patient {n} has edema." for n in range(40)]
    laymaker.run("dataset", "import", laymaker.file("notes.csv", as_csv([{"ORIGINAL": text} for text in texts])))
    killed = threading.Event()
    fake_chat.hook = lambda prompt: len(fake_chat.received) > 20 and killed.wait(60)
    command = [*laymaker.command, "chat", "rewrite", "1", "--model", "small", "--cleared"]
    with subprocess.Popen(command, env=laymaker.env, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: len(fake_chat.received) > 20, pause=0.01)
        process.kill()
    killed.set()
    laymaker.query("UPDATE annotations_chunk SET due_at = '2000-01-01 00:00:00'")  # As when its lease has run out.
    printed = laymaker.run("chat", "clear", 1)

    assert sorted(laymaker.query("SELECT text FROM annotations_output")) == sorted((text.upper(),) for text in texts)
    assert 0 < sum(count - 1 for count in Counter(fake_chat.prompts).values()) <= 4
    assert "edema" not in printed.stderr
    assert not any(KEY.encode() in file.read_bytes() for file in laymaker.folder.rglob("*") if file.is_file())
