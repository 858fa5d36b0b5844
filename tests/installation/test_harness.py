"""The tests and the benchmarks share their helpers through tests/support, and in no other way."""

import ast

from tests.support.installation import ROOT


def imports_of(path):
    """Yield the dotted name of all that a file imports, split at its dots."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else ()
            module = node.module.split(".") if node.module else ()
            yield from ([*start, *module, alias.name] for alias in node.names)


def test_tests_import_no_benchmark_and_nothing_imports_a_test():
    found = [
        f"{path.relative_to(ROOT)} imports {'.'.join(name)}"
        for folder in ("tests", "benchmarks")
        for path in (ROOT / folder).rglob("*.py")
        for name in imports_of(path)
        if (name[0] == "benchmarks" and folder == "tests")
        or (name[0] == "tests" and any(part.startswith(("test_", "conftest")) for part in name))
    ]
    assert found == []
