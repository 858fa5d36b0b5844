"""A chat endpoint on loopback, written from OpenAI's reference for `POST /v1/chat/completions` and its error codes."""

import json
import time

from tests.support.fake_service import FakeService, Reply

KEY = "sk-fake-0123456789abcdef"
PASSING_FAULTS = ("throttle", "500", "503", "stall", "hang up", "html", "half a body", "no choices")
FINAL_FAULTS = ("cut", "refusal", "filter", "empty", "only reasoning", "too long")


def last_paragraph_in_capitals(prompt):
    return prompt.rsplit("\n\n", 1)[-1].upper()


class FakeChat(FakeService):
    """Replies with `answer(prompt)` after `delay` seconds. `environment` has the variables that name it.

    A request meets the next fault in `faults["chat"]`, or one drawn by `chaos` (see FakeService), or
    `faults_by_text[words]` every time if its prompt has those words. A fault is one of PASSING_FAULTS or FINAL_FAULTS,
    "quota", "redirect" or a Reply. `received` has every request as (time, headers, body), `answered` the prompt of each
    completion that was sent whole, and `most_at_once` the most requests that were under way together. `hook(prompt)`
    runs before each reply. The model "unknown" does not exist, and "reasoner" refuses `max_tokens`.
    """

    def __init__(self, answer=last_paragraph_in_capitals, *, delay=0, key=KEY):
        super().__init__()
        self.answer, self.delay, self.key = answer, delay, key
        self.chaos_faults, self.faults_by_text, self.retry_after = PASSING_FAULTS, {}, "1"
        self.received, self.answered, self.tokens = [], [], 0
        self.at_once = self.most_at_once = 0
        self.environment = {"LAYMAKER_CHAT_URL": f"{self.url}/v1", "LAYMAKER_CHAT_KEY": key}

    @property
    def prompts(self):
        return [body["messages"][-1]["content"] for _, _, body in self.received]

    def respond(self, request):
        if (request.method, request.path) != ("POST", "/v1/chat/completions"):
            return self._error(404, "Unknown request URL.", code="unknown_url")
        body = json.loads(request.body)
        with self.lock:
            self.received.append((time.monotonic(), request.headers, body))
            self.at_once += 1
            self.most_at_once = max(self.most_at_once, self.at_once)
        try:
            return self._refusal(request.headers["Authorization"], body) or self._reply(body)
        finally:
            with self.lock:
                self.at_once -= 1

    def _refusal(self, authorization, body):
        if self.key and authorization != f"Bearer {self.key}":
            return self._error(401, f"Incorrect API key provided: {authorization}.", code="invalid_api_key")
        if body["model"] == "unknown":
            return self._error(404, "The model does not exist.", code="model_not_found")
        if body["model"] == "reasoner" and "max_tokens" in body:
            return self._error(400, "Use 'max_completion_tokens'.", code="unsupported_parameter", param="max_tokens")
        return None

    def _reply(self, body):
        prompt = body["messages"][-1]["content"]
        fault = next((each for words, each in self.faults_by_text.items() if words in prompt), None)
        fault = fault or self._next_fault("chat")
        if self.hook:
            self.hook(prompt)
        if fault != "throttle":
            self._closed.wait(self.stall_seconds if fault == "stall" else self.delay)
        match fault:
            case Reply():
                return fault
            case "stall" | "hang up":
                return None
            case "throttle":
                limited = self._error(429, "Rate limit reached.", kind="requests", code="rate_limit_exceeded")
                return limited._replace(headers=[("Retry-After", self.retry_after)] if self.retry_after else [])
            case "quota":
                return self._error(
                    429, "You exceeded your quota.", kind="insufficient_quota", code="insufficient_quota"
                )
            case "500" | "503":
                return self._error(int(fault), f"Failed on {prompt} for {self.key}.", kind="server_error")
            case "too long":
                return self._error(400, "The maximum context length is 8192.", code="context_length_exceeded")
            case "redirect":
                return Reply(307, "", headers=[("Location", f"{self.redirect_to}/v1/chat/completions")])
            case "html":
                return Reply(200, "<html>Proxy notice</html>")
            case "half a body":
                return Reply(200, '{"choices": [{"message": {"content": "The pat', self.content_type)
            case "no choices":
                return self._json(200, {"object": "chat.completion", "choices": []})
        return self._completion(body["model"], prompt, fault)

    def _completion(self, model, prompt, fault):
        text = self.answer(prompt)
        content, refusal, finish_reason = {
            None: (text, None, "stop"),
            "cut": (text[: len(text) // 2], None, "length"),
            "refusal": (None, "I can't help with that.", "stop"),
            "filter": (None, None, "content_filter"),
            "empty": (" \n", None, "stop"),
            "only reasoning": ("<think>Let me see.</think>", None, "stop"),
        }[fault]
        usage = {"prompt_tokens": len(prompt) // 4 + 8, "completion_tokens": len(content or "") // 4 + 1}
        with self.lock:
            self.answered.append(prompt)
            self.tokens += sum(usage.values())
        message = {"role": "assistant", "content": content, "refusal": refusal}
        completion = {
            "id": f"chatcmpl-{len(self.answered)}",
            "object": "chat.completion",
            "created": int(self.now()),
            "model": f"{model}-2026-01-01",
            "choices": [{"index": 0, "message": message, "logprobs": None, "finish_reason": finish_reason}],
            "usage": usage | {"total_tokens": sum(usage.values())},
        }
        return self._json(200, completion)

    def _error(self, status, message, *, kind="invalid_request_error", code=None, param=None):
        return self._json(status, {"error": {"message": message, "type": kind, "param": param, "code": code}})
