"""A real chat server on loopback: `transformers serve`, with a small instruction-tuned model."""

import os
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import requests

from tests.support.installation import free_port, wait_for
from tests.support.stacks import Process

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def real_chat(folder):
    """Start the server, with its log in `folder`, and yield the variables that name it."""
    port = free_port()
    command = [Path(sys.executable).with_name("transformers"), "serve", MODEL, "--host", "127.0.0.1", "--port", port]
    env = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    server = Process([*command, "--device", "cpu", "--dtype", "float32"], folder / "chat-server.log", env=env)

    def is_ready():
        assert server.running.poll() is None, server.log.read_text()
        with suppress(OSError), requests.Session() as http:
            http.trust_env = False
            return http.get(f"http://127.0.0.1:{port}/health", timeout=5).ok

    try:
        wait_for(is_ready, 600)
        yield {"LAYMAKER_CHAT_URL": f"http://127.0.0.1:{port}/v1", "LAYMAKER_CHAT_REQUESTS": "2"}
    finally:
        server.stop()
