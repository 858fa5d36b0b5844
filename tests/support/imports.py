"""Files of judgements to import: a plain table, and batches from Mechanical Turk."""

import csv

from annotations.crowds.imports.columns import read_judgement_table
from annotations.crowds.imports.files import to_judgements
from annotations.files.text import InputFile
from tests.support.samples import as_csv

TABLE = "WORKER,ORIGINAL,CANDIDATE,VERDICT\nw1,Edema.,Swelling.,S\nw2,Edema .,Swelling.,f\n"


def read(text, columns=None, answers=None):
    data = text if isinstance(text, bytes) else text.encode()
    return to_judgements(read_judgement_table(InputFile("j.csv", data)), columns or {}, answers or {})


def batch(*rows):
    """Return a batch as the website writes it: all quoted, and with two columns that no row has."""
    usual = {"HITId": "3H", "AssignmentStatus": "Submitted", "SubmitTime": "Sat Feb 22 05:50:29 PST 2020"}
    header, _, body = as_csv([usual | row for row in rows], quoting=csv.QUOTE_ALL).partition("\r\n")
    return f'{header},"Approve","Reject"\r\n{body}'


def row(assignment, worker, answer, texts=("Edema.", "Swelling."), **more):
    cells = {"AssignmentId": assignment, "WorkerId": worker, "Input.text1": texts[0], "Input.text2": texts[1]}
    return cells | {"Answer.easier": answer} | more
