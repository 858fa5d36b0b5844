"""Real servers, a fake platform and scripted workers, for tests and benchmarks."""

from pathlib import Path

SHARED_DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
