"""A study whose systems clearly differ, and the check that its files give its figures again."""

import io
import json
import zipfile

import pytest

from annotations.files.text import InputFile
from annotations.reports.publishing import study_files
from annotations.results.analysis import analyse_study
from annotations.results.gain_files import read_gains
from annotations.results.pairs import export_judgements
from annotations.results.queries import study_results
from annotations.studies import actions
from annotations.studies.plan import plan_study
from tests.support.middleware import no_scope
from tests.support.studies import answer, join

WORKERS = [f"secret-{n}" for n in range(7)]


def rows(count=24):
    """Return a dataset's rows. Workers tend to prefer the shorter text, so `plain` helps and `wordy` hurts."""
    return [
        {
            "ID": f"mrn-{n}",
            "ORIGINAL": f"Patient {n} has {'marked ' * (n % 4)}dyspnea.",
            "REFERENCE": f"Patient {n} is breathless.",
            "plain": f"Patient {n} has {'marked ' * (n % 4)}gasps." if n % 6 else "",
            "wordy": f"Patient {n} has {'marked ' * (n % 4)}respiratory insufficiency.",
            "ward": str(4711 + n % 2),
        }
        for n in range(count)
    ]


def take_turns(study, choose, workers=40):
    """Have each worker answer one pair in turn, until nobody is given any."""
    held = {name: join(study, name) for name in map(str, range(workers))}
    while any(held.values()):
        for name, assignment in held.items():
            held[name] = answer(study, name, assignment, choose(*assignment.texts)) if assignment else join(study, name)


def open_draft(draft, owner):
    actions.clear_study(draft, owner=owner, digest=plan_study(draft).digest)
    actions.open_study(draft)


def assert_files_give_the_same(study):
    """Check that a study's archive and its gain table give its figures again, and return the archive."""
    results = json.loads(json.dumps(analyse_study(study).results))
    archive = study_files(study, ["archive.zip"])["archive.zip"]
    again = json.loads(json.dumps(read_gains(InputFile("archive.zip", archive)).results()))
    assert again == json.loads(zipfile.ZipFile(io.BytesIO(archive)).read("results.json"))
    stream = export_judgements(study, "gain")
    with no_scope():
        flat = read_gains(InputFile("gain.csv", b"".join(stream))).results()
    for name, gain in again.pop("systems").items():
        assert gain.items() <= study_results(study)["systems"][name].items()
        assert (flat["systems"][name]["sg"], *flat["systems"][name]["ci"]) == pytest.approx((gain["sg"], *gain["ci"]))
    assert again.items() <= results.items()
    for measure, value in results["reliability"].items():
        assert flat["reliability"][measure] == pytest.approx(value), measure
    assert flat["findings"] == results["findings"]
    return archive
