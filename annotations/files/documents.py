"""Reading the plain text of a docx or RTF file, and refusing the kinds of document that can't be read."""

import io
import re
import zipfile

from simplifier.errors import InputError

# Markup takes many times its size in memory. The longest document that can be aligned has a fifth of this as text.
MAX_MARKUP_BYTES = 10_000_000
ZIP = b"PK\x03\x04"
_RTF = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,20}\{\\rtf")
_WEB_PAGE = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,20}<(?:!doctype html|html|\?xml)", re.I)
_UNREADABLE = {
    b"%PDF-": "is a PDF, whose columns, headers and line breaks can't be read reliably. Open it in Word and save it as "
    "docx, or copy its text into a .txt file, and check the text. A scan needs text recognition first.",
    b"\xd0\xcf\x11\xe0": "is in an old Office format (.doc or .xls), or needs a password. Save it as docx or xlsx, "
    "without a password.",
}
# Raised digits are written as superscript characters. Otherwise 10⁹ would become 109, and a citation would
# join the number before it.
_RAISED = str.maketrans("0123456789+-−–", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻")
_RAISED_IN_RTF = re.compile(r"(\\super(?:\\[a-z]+-?\d*|[\r\n])*+ ?[\r\n]*)([\d,+-]+)")
_RTF_PICTURE_DATA = re.compile(r"(?:[0-9a-fA-F]{64,}+\s*+)++")


def zip_members(data: bytes) -> dict[str, int]:
    """Return the unpacked size of each file in a zip, or nothing if `data` is no zip."""
    if not data.startswith(ZIP):
        return {}
    try:
        return {each.filename: each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()}
    except (zipfile.BadZipFile, OSError, RuntimeError, ValueError):
        return {}


def is_document(data: bytes) -> bool:
    """Return whether `data` is a docx or RTF file."""
    return bool(_RTF.match(data)) or any(re.fullmatch(r"word/document\d?\.xml", name) for name in zip_members(data))


def refuse_unreadable(name: str, data: bytes) -> None:
    """Refuse a kind of file that people often bring and no importer reads, such as a PDF, and say what to do."""
    for start, advice in _UNREADABLE.items():
        if data.startswith(start):
            raise InputError(f"{name} {advice}")
    if _WEB_PAGE.match(data):
        raise InputError(f"{name} is HTML or XML, whose markup would become sentences. Save it as docx or plain text.")
    if data.startswith(ZIP) and b"application/vnd.oasis.opendocument" in data[:100]:
        raise InputError(f"{name} is in an OpenDocument format. Save it as docx or xlsx.")


def document_text(name: str, data: bytes) -> str:
    """Return the text with a line for each paragraph or table row, as it reads with tracked changes accepted."""
    try:
        text = _docx_text(name, data) if data.startswith(ZIP) else _rtf_text(name, data)
    except InputError:
        raise
    except Exception as error:  # Both libraries pass on whatever their parsers raise.
        raise InputError(f"{name} is damaged, and can't be read as a document.") from error
    if not text.strip():
        raise InputError(f"{name} has no text. Pictures of text need text recognition first.")
    return "\n".join(line.rstrip() for line in text.replace("\xad", "").strip().split("\n"))


def _check_markup_size(name: str, size: int) -> None:
    if size > MAX_MARKUP_BYTES:
        raise InputError(f"{name} has more than the limit of {MAX_MARKUP_BYTES // 1_000_000} MB of text and markup.")


def _docx_text(name: str, data: bytes) -> str:
    """Return the text of a docx file.

    It goes by way of HTML, because mammoth's plain text has no line breaks, rows or raised digits.
    """
    import mammoth
    from bs4 import BeautifulSoup

    _check_markup_size(name, sum(size for part, size in zip_members(data).items() if "/media/" not in part))
    options = {"convert_image": lambda image: [], "include_embedded_style_map": False, "ignore_empty_paragraphs": False}
    page = BeautifulSoup(mammoth.convert_to_html(io.BytesIO(data), **options).value, "html.parser")
    for link in page.select('a[href^="#footnote-ref"], a[href^="#endnote-ref"]'):  # The arrow back from a note.
        link.decompose()
    for raised in page.find_all("sup"):
        if not raised.a:
            raised.string = raised.get_text().translate(_RAISED)
    for row in reversed(page.find_all("tr")):
        cells = (cell.find_all("p") or [cell] for cell in row.find_all(["td", "th"], recursive=False))
        for line_break in row.find_all("br"):
            line_break.replace_with(" ")
        row.string = "\t".join(" ".join(paragraph.get_text() for paragraph in cell) for cell in cells)
        row.name = "p"
    for inner_list in page.select("li > ul, li > ol"):
        inner_list.insert(0, "\n")
    for block in page.find_all(["p", "li", "br", "h1", "h2", "h3", "h4", "h5", "h6"]):
        if not block.find(["p", "li"]):
            block.append("\n")
    return page.get_text()


def _rtf_text(name: str, data: bytes) -> str:
    from striprtf.striprtf import rtf_to_text

    # RTF itself is ASCII, and names the code page of its escapes.
    markup = _RTF_PICTURE_DATA.sub("", data[data.index(b"{") :].decode("cp1252", errors="replace"))
    _check_markup_size(name, len(markup))
    markup = _RAISED_IN_RTF.sub(lambda found: found[1] + found[2].translate(_RAISED), markup)
    # striprtf would keep what a tracked change has deleted. The mark \* tells a reader to skip the group.
    markup = re.sub(r"\\deleted(?![a-z0])", r"\\*\\deleted", markup)
    text = rtf_to_text(re.sub(r"\\cell(?![a-z])", r"\\tab", markup))
    return text.encode("utf-16", "surrogatepass").decode("utf-16")  # RTF writes an emoji as two halves.
