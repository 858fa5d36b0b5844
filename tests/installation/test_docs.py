"""The manual's examples and commands are run as they are written there."""

import json
import re
import sys
from pathlib import Path

import click
import pytest
import transformers
from click.testing import CliRunner
from django.apps import apps
from django_scopes import scope, scopes_disabled

from annotations.jobs.runner import run_next_chunk
from laymaker_eval import cli
from tests.support.crowd import finish_study, recount
from tests.support.installation import ROOT, installation, wait_for
from tests.support.manual import PAGES, blocks, commands, mentions, write_files
from tests.support.models import untrained
from tests.support.review import Person
from tests.support.samples import as_csv, sample_rows

# These need a process or a home of their own, so other tests here run them.
RUN_APART = ("serve", "backup", "restore")
EXAMPLES = [(page, script) for page in PAGES for script in blocks(page, "python")]
[API_EXAMPLE] = [script for _, script in EXAMPLES if "LAYMAKER_TOKEN" in script]


@pytest.mark.parametrize("script", [pytest.param(text, id=page) for page, text in EXAMPLES if text != API_EXAMPLE])
def test_a_library_example_prints_what_its_comments_say(script, capsys):
    exec(script, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"^print\(.*\)  # (.*)", script, re.M) != []


def run(*words):
    result = CliRunner().invoke(cli.laymaker, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    while run_next_chunk("compute"):
        pass
    return result


def newest(model):
    with scopes_disabled():
        return apps.get_model("annotations", model).objects.latest("pk")


def open_study():
    run("study", "create", "outputs.csv", "--open", "--cleared")


def judge_a_fourth_study():
    for _ in range(4):
        open_study()
    run("judgements", "import", "judgements.csv", "--study", 4, "--skip-unmatched")
    run("study", "publish", 4, "--out", "paper", "--file", "archive.zip")
    Path("paper/archive.zip").rename("archive.zip")


def write_references():
    queue = newest("Queue")
    with scope(project=queue.project_id):
        writer = Person(queue, "Writer").open()
        while writer.item:
            writer.send(label="rewritten", text="She has been short of breath.")


# What the reader is taken to have done before a page's first command.
BEGINNINGS = {
    "docs/how-to/crowds.md": open_study,
    "docs/how-to/results.md": judge_a_fourth_study,
    "docs/how-to/review.md": open_study,
    "docs/how-to/importing.md": open_study,
    "docs/how-to/plan.md": judge_a_fourth_study,
    "docs/how-to/studies.md": open_study,
}


def as_typed(words):
    """Return a command with its placeholders filled in, after doing what people would have done before it."""
    match words:
        case ["crowd", "start", study, "--confirm", _, *rest]:
            total = json.loads(run("crowd", "quote", study, "--format", "json").stdout)["total_cents"]
            words = ["crowd", "start", study, "--confirm", f"{total / 100:.2f}", *rest]
        case ["review", "split", *_]:
            write_references()
        case ["train", "language-model", *_]:
            tiny = transformers.GPT2Config(n_layer=1, n_head=2, n_embd=16)
            words = [*words, "--base", untrained(Path("base").resolve(), tiny)]
    words = words[: words.index(">")] if ">" in words else words
    return [newest(each.removesuffix("_ID")).pk if each.endswith("_ID") else each for each in words]


@pytest.mark.django_db(transaction=True, reset_sequences=True)
@pytest.mark.parametrize("page", [page for page in PAGES if any(each[0] not in RUN_APART for each in commands(page))])
def test_a_pages_commands_work_in_their_order(page, db, prolific, fake_chat, tmp_path, monkeypatch):
    monkeypatch.setattr("annotations.core.startup.start_django", lambda: None)
    monkeypatch.setenv("LAYMAKER_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    write_files(tmp_path)
    if page == "docs/how-to/judges.md":
        fake_chat.answer = lambda prompt: "A" if "Text A" in prompt else "Question: When?\nRight: Now\nWrong: Later"
    BEGINNINGS.get(page, lambda: None)()
    for words in commands(page):
        if words[0] not in RUN_APART:
            result = run(*as_typed(words))
            assert result.stdout or result.stderr, words


def test_the_backup_commands_move_the_data_to_a_new_home(laymaker):
    backup, restore = [words for page in PAGES for words in commands(page) if words[0] in ("backup", "restore")]
    dataset = laymaker.json("dataset", "import", laymaker.file("outputs.csv", as_csv(sample_rows())))
    laymaker.run(*backup)
    (laymaker.folder / "new").mkdir()
    with installation(laymaker.folder / "new") as new:
        new.folder = laymaker.folder
        new.run(*restore)
        assert len(new.lines("dataset", "sentences", dataset["id"])) == dataset["sentences"]


def options_of(command):
    below = getattr(command, "commands", {}).values()
    return {"--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))}.union(
        *map(options_of, below)
    )


@pytest.mark.parametrize("page", PAGES)
def test_every_command_and_option_that_a_page_names_exists(page):
    for words in (*commands(page), *mentions(page)):
        command = cli.laymaker
        for word in words:
            if not isinstance(command, click.Group) or not re.fullmatch("[a-z][a-z-]*", word):
                break
            assert word in command.commands, words
            command = command.commands[word]
        assert set(re.findall(r"(?<!\S)--[a-z-]+", " ".join(words))) <= options_of(command), words


def test_the_api_example_goes_from_a_table_to_results_in_twenty_lines(laymaker):
    script, rows = API_EXAMPLE, sample_rows(2)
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
    table = PAGES["docs/reference/interfaces.md"].partition("## API")[0]
    listed = re.findall(r"`([a-z-]+)`", " ".join(re.findall(r"^\|(.*?)\|", table, re.M)))
    assert sorted(listed) == sorted(cli.laymaker.commands)


def test_every_link_in_the_manual_leads_somewhere():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

    broken = [
        (page.name, target, anchor)
        for page in map(ROOT.joinpath, PAGES)
        for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
        if not (path := page.parent / (target or page.name)).exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []
