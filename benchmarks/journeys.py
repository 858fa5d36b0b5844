"""From a table to a closed study, step by step, through the pages and through the API."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import requests
from bs4 import BeautifulSoup, Tag

OPENED = "open the study"


def by_pages(http: requests.Session, address: str, folder: Path) -> Iterator[str]:
    """Yields the name of each step once it is done."""

    def send(page: requests.Response, form: str, file: str = "", **fields: str) -> requests.Response:
        (found,) = BeautifulSoup(page.text, "html.parser").select(f"main form{form}", limit=1)
        files = {"file": (file, (folder / file).read_bytes())} if file else None
        sent = http.post(
            urljoin(page.url, str(found.get("action", ""))), [*_filled(found), *fields.items()], files=files
        )
        assert sent.ok and sent.history, sent.text  # A form that is refused comes back without a redirect.
        return sent

    columns = send(http.get(f"{address}/projects/1/"), "[action$='/upload/']", "outputs.csv")
    dataset = send(columns, "[method=post]")
    yield "import the table"
    draft = send(http.get(f"{dataset.url}new-study/"), "")
    study = send(draft, "[action$='/clear/']", cleared="on", open="1")
    yield OPENED
    mapping = send(http.get(f"{study.url}recruit/"), "[action$='/judgements/']", "votes.csv")
    study = send(mapping, "[method=post]")
    yield "import the judgements"
    send(study, "[action$='/close/']")
    yield "close the study"


def _filled(form: Tag) -> Iterator[tuple[str, str]]:
    """What a browser would send if nothing were typed."""
    for field in form.select("input[name]:not([type=file]), select[name], textarea[name]"):
        if field.name == "select":
            yield str(field["name"]), str((field.select("option[selected]") or field.select("option"))[0]["value"])
        elif field.name == "textarea":
            yield str(field["name"]), field.text
        elif field.get("type") not in ("checkbox", "radio"):
            yield str(field["name"]), str(field.get("value", ""))
        elif field.has_attr("checked"):
            yield str(field["name"]), str(field.get("value", "on"))


def by_api(http: requests.Session, address: str, folder: Path) -> Iterator[str]:
    def post(path: str, file: str = "", **fields: str) -> Any:
        files = {"file": (file, (folder / file).read_bytes())} if file else None
        sent = http.post(f"{address}/api/{path}/", fields, files=files)
        assert sent.ok, sent.text
        return sent.json()

    dataset = post(f"projects/{post('projects', name='By API')['id']}/datasets", "outputs.csv")
    yield "import the table"
    draft = post(f"datasets/{dataset['id']}/studies")
    study = f"studies/{draft['id']}"
    post(f"{study}/clear", digest=http.get(f"{address}/api/{study}/preview/").json()["digest"])
    post(f"{study}/open")
    yield OPENED
    post(f"{study}/judgements", "votes.csv")
    yield "import the judgements"
    post(f"{study}/close")
    yield "close the study"
