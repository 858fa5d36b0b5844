import re
import sys
from pathlib import Path

import pytest

from laymaker_eval import cli
from tests.support.crowd import finish_study, recount
from tests.support.installation import wait_for
from tests.support.samples import as_csv, sample_rows

ROOT = Path(__file__).parents[1]


def example(page):
    return re.search(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.S)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/simplifier.md"])
def test_a_library_example_prints_what_its_comment_says(page, capsys):
    exec(example(page), {})
    assert capsys.readouterr().out == example(page).rpartition("# ")[2]


def test_the_api_example_goes_from_a_table_to_results_in_twenty_lines(laymaker):
    script, rows = example("docs/interfaces.md"), sample_rows(2)
    assert len(script.splitlines()) <= 20
    laymaker.file("outputs.csv", as_csv(rows))
    token, log = laymaker.run("user", "token").stdout.strip(), laymaker.folder / "script.log"
    with laymaker.serving() as address:
        laymaker.env |= {"LAYMAKER_URL": address, "LAYMAKER_TOKEN": token}
        with laymaker.background([sys.executable, "-c", script], log.name) as process:
            link = wait_for(log.read_text).strip()
            assert link.startswith(f"{address}/judge/"), link
            finish_study(link, workers=7)
            assert process.wait(60) == 0, log.read_text()
    gains = {name: float(gain) for name, gain, *_ in map(str.split, log.read_text().splitlines()[1:])}
    expected = recount(rows, ["REFERENCE", "twin", "mixed"], laymaker.lines("study", "export", 1))
    assert gains == pytest.approx({name: each["sg"] for name, each in expected.items()})


def test_the_manual_lists_the_commands_that_there_are():
    table = (ROOT / "docs/interfaces.md").read_text("utf-8").partition("## API")[0]
    listed = re.findall(r"`([a-z-]+)`", " ".join(re.findall(r"^\|(.*?)\|", table, re.M)))
    assert sorted(listed) == sorted(cli.laymaker.commands)


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = [
        (page.name, target, anchor)
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"))
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        if not (path := page.parent / (target or page.name)).exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []
