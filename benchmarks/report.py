import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager


class Report:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.missed = False

    def figure(self, name: str, value: object, met: bool | None = None) -> None:
        """`met` is None for a figure that has no target."""
        self.missed |= met is False
        self.lines.append(f"{ ({None: '', True: 'ok', False: 'MISSED'}[met]):7}{name}: {value}")
        print(self.lines[-1], file=sys.stderr)

    @contextmanager
    def timed(self, name: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.figure(name, f"{time.perf_counter() - start:.2f} s")
