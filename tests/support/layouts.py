"""Small texts, and the files of other programs that hold them."""

import io

from openpyxl import Workbook

from tests.support.corpora import zipped

ORIGINALS = [
    "There is pitting edema of the left calf.",
    "She complains of dysuria since Monday.",
    "The abscess on his thigh was incised.",
    "Her anemia is due to iron deficiency.",
]
REWRITES = [
    "There is swelling of the left calf.",
    "She complains of painful urination since Monday.",
    "The boil on his thigh was cut open.",
    "Her low blood count is due to a lack of iron.",
]
FREE = [
    "Your left lower leg has puffed up and keeps a dent when pressed.",
    "Peeing has hurt you from Monday on.",
    "We cut open a pocket of pus in your thigh.",
    "You don't have enough iron, so your blood is weak.",
]


def as_lines(texts):
    return "\n".join(texts) + "\n"


def workbook(*sheets):
    book, data = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(data)
    return data.getvalue()


def paragraphs(*texts):
    return "".join(f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>" for text in texts)


def docx(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    return zipped({"word/document.xml": f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'})
