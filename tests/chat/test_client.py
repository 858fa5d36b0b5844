import json
import random
import time
from dataclasses import replace
from email.utils import formatdate

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simplifier.chat import client
from simplifier.chat.client import ChatClient
from simplifier.chat.completions import read_completion
from simplifier.chat.endpoints import Endpoint, endpoints, find_endpoint
from simplifier.chat.messages import CapReached, EndpointError, Request
from simplifier.errors import InputError
from tests.support.fake_chat import KEY, FakeChat


def request(text="hello", model="small"):
    return Request(model, text, max_tokens=50)


def ask(text="hello", model="small"):
    with ChatClient(find_endpoint()) as chat:
        return chat.ask(request(text, model))


def ask_all(count, into, endpoint=None, **options):
    with ChatClient(endpoint or find_endpoint()) as chat:
        for replies in chat.ask_all(((n, request(f"text {n}.")) for n in range(count)), **options):
            assert not into.keys() & replies.keys()
            into |= replies
    return into


def test_every_text_is_answered_once_through_faults_and_within_the_limit(fake_chat):
    fake_chat.chaos, fake_chat.retry_after, fake_chat.stall_seconds = (random.Random(1), 0.2), "0.01", 1.1
    fake_chat.delay = 0.01
    replies = ask_all(80, {}, replace(find_endpoint(), timeout_seconds=1))
    assert {n: reply.text for n, reply in replies.items()} == {n: f"TEXT {n}." for n in range(80)}
    assert len(fake_chat.received) > 80
    assert replies[0].model == "small-2026-01-01"

    fake_chat.chaos, fake_chat.most_at_once, fake_chat.delay = None, 0, 0.05
    while fake_chat.at_once:
        time.sleep(0.01)
    ask_all(12, {}, replace(find_endpoint(), requests=3))
    assert fake_chat.most_at_once == 3


def test_one_time_out_after_other_failures_does_not_use_up_a_texts_attempts(fake_chat):
    fake_chat.faults["chat"].extend(["500", "html", "stall", "503"])
    fake_chat.stall_seconds = 1.1
    assert ask_all(1, {}, replace(find_endpoint(), timeout_seconds=1))[0].text == "TEXT 0."
    assert len(set(fake_chat.prompts)) == 1  # No probe was needed.


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        *[("cut", "cut off"), ("refusal", "refused"), ("filter", "refused"), ("empty", "empty")],
        *[("only reasoning", "empty"), ("too long", "too long"), ("html", "malformed"), ("500", "failed")],
    ],
)
def test_a_text_that_gets_no_answer_is_missing_with_its_reason(fake_chat, fault, reason):
    fake_chat.faults_by_text["hello"] = fault
    reply = ask()
    assert (reply.text, reply.missing, reply.tokens) == ("", reason, fake_chat.tokens)


@pytest.mark.parametrize(
    ("fault", "words"), [("500", "keeps failing"), ("html", "other than"), ("quota", "credit"), ("too long", "no room")]
)
def test_an_endpoint_that_fails_for_every_text_stops_the_run_and_makes_none_missing(fake_chat, fault, words):
    fake_chat.faults_by_text[""], replies = fault, {}
    with pytest.raises(EndpointError, match=words) as raised:
        ask_all(30, replies)
    assert not replies
    assert KEY not in str(raised.value)
    assert len(set(fake_chat.prompts) - {client.PROBE}) <= 8


@pytest.mark.parametrize("as_date", [False, True])
def test_nothing_is_sent_before_retry_after_has_passed(fake_chat, as_date):
    until = int(time.time()) + 2 if as_date else time.time() + 0.3
    fake_chat.retry_after = formatdate(until, usegmt=True) if as_date else "0.3"
    fake_chat.faults["chat"].append("throttle")
    sent = []
    fake_chat.hook = lambda prompt: sent.append(time.time())
    assert ask().text == "HELLO"
    assert sent[1] >= until

    fake_chat.retry_after = "86400"
    fake_chat.faults["chat"].append("throttle")
    with pytest.raises(EndpointError, match="pause"):
        ask()


def test_the_cap_is_not_passed_and_what_was_paid_for_is_kept(fake_chat):
    replies = {}
    with pytest.raises(CapReached):
        ask_all(100, replies, token_cap=400)
    assert 300 < sum(reply.tokens for reply in replies.values()) == fake_chat.tokens <= 400


def test_texts_and_keys_go_to_the_named_address_alone(fake_chat, monkeypatch):
    with FakeChat() as other:
        for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_ADMIN_KEY"):
            monkeypatch.setenv(name, "foreign")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: foreign\nAuthorization: Bearer foreign")
        for name in ("OPENAI_BASE_URL", "http_proxy", "all_proxy"):
            monkeypatch.setenv(name, other.url)
        monkeypatch.setenv("no_proxy", "")
        fake_chat.answer = lambda prompt: f"Your key is {KEY}."
        assert ask().text == "Your key is [key]."
        fake_chat.redirect_to = other.url
        fake_chat.faults["chat"].append("redirect")
        with pytest.raises(EndpointError, match="redirects"):
            ask()
        monkeypatch.delenv("LAYMAKER_CHAT_KEY")
        with pytest.raises(EndpointError, match="LAYMAKER_CHAT_KEY"):
            ask()
        assert not other.received
    assert not any("foreign" in str(headers) for _, headers, _ in fake_chat.received)
    assert fake_chat.received[-1][1]["Authorization"] is None


def test_a_model_that_refuses_max_tokens_gets_its_limit_under_the_newer_name(fake_chat):
    assert ask(model="reasoner").text == "HELLO"
    assert fake_chat.received[-1][2]["max_completion_tokens"] == 50


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("<think>\nHm.\n</think>\n\nTake <5 mg.", "Take <5 mg."),
        ("Hm.</think>Plain.", "Plain."),
        ("<think>Hm, and", "empty"),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Plain.", "Plain."),
        ([{"type": "thinking", "thinking": []}, {"type": "text", "text": "Plain."}], "Plain."),
        ("I'm sorry, but I can't help with that.", "refused"),
        ("I can't help with the cooking, she says.", "I can't help with the cooking, she says."),
    ],
)
def test_reasoning_and_refusals_are_not_output(content, expected):
    body = json.dumps({"choices": [{"message": {"content": content, "reasoning": "Hm."}, "finish_reason": "stop"}]})
    reply = read_completion(body.encode(), request())
    assert (reply.missing or reply.text) == expected
    assert reply.tokens > 0


ANY_JSON = st.recursive(
    st.none() | st.integers() | st.text(st.sampled_from("a \0\ud800"), max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "prompt_tokens"]), inner)
    ),
    max_leaves=4,
)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(ANY_JSON, ANY_JSON, ANY_JSON, ANY_JSON)
def test_any_body_gives_a_reply_that_can_be_stored_or_none(content, finish, usage, model):
    body = {"choices": [{"message": {"content": content}, "finish_reason": finish}], "usage": usage, "model": model}
    if reply := read_completion(json.dumps(body).encode(), request()):
        assert bool(reply.text) != bool(reply.missing)
        assert b"\0" not in (reply.text + reply.model).encode()
        assert 0 < reply.tokens < 2**31


def test_each_endpoint_has_its_own_key_and_an_address_can_hold_none(fake_chat, monkeypatch):
    monkeypatch.setenv("LAYMAKER_CHAT_URL_LAB", "http://127.0.0.1:1/")
    monkeypatch.setenv("LAYMAKER_CHAT_REQUESTS_LAB", "2")
    assert endpoints()["lab"] == Endpoint("lab", "http://127.0.0.1:1/v1", key="", requests=2)
    assert KEY not in repr(endpoints())
    with pytest.raises(InputError, match="default, lab"):
        find_endpoint("http://127.0.0.1:1/v1")
    for address in (
        "https://me:secret@host.invalid/v1",
        "https://host.invalid/v1?key=secret",
        "secret",
        "http://[secret",
    ):
        monkeypatch.setenv("LAYMAKER_CHAT_URL_LAB", address)
        with pytest.raises(InputError, match="LAYMAKER_CHAT_URL_LAB") as raised:
            endpoints()
        assert "secret" not in str(raised.value)
    hosts = ["localhost", "127.0.0.2", "[::1]", "127.0.0.1.host.invalid", "localhost.invalid", "192.0.2.1"]
    assert [Endpoint("", f"http://{host}/v1").is_loopback for host in hosts] == [True] * 3 + [False] * 3
