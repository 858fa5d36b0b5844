"""The harness: real servers, fake platforms and scripted workers. Benchmarks import it, and it never imports them."""

from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
