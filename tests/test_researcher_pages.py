"""What a researcher's pages do with a file, or a step, that is not as expected."""

import pytest

from annotations.files.datasets import read_dataset_table
from annotations.web.column_guesses import guessed_roles
from tests.support.samples import as_csv

TEXT = "She reports dyspnea when she climbs the stairs to her flat."


@pytest.mark.parametrize(
    ("row", "roles"),
    [
        ({"No.": "1", "Ward": "Surgery", "Ours": TEXT, "source_text": TEXT}, "note note system original"),
        ({"Sentence": TEXT, "Ours": TEXT, "Comments": TEXT, "Late": ""}, "original system note system"),
        ({"Source": "Letter", "Text": TEXT, "Terse (system)": "Puffed."}, "note original system"),
        ({"Input": "Edema.", "ORIGINAL": "Edema.", "REF": "Swelling."}, "system original reference"),
    ],
)
def test_the_preview_guesses_the_original_and_keeps_labels_from_being_judged(row, roles):
    assert guessed_roles(read_dataset_table("t.csv", as_csv([row]).encode())) == roles.split()
