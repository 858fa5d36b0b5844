"""What looks like a patient's identity in a text. It is a prompt to look, and no de-identification."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import TypedDict

MOST_EXAMPLES = 50

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    r"|nov(?:ember)?|dec(?:ember)?|enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre"
    r"|diciembre)"
)
_NAME = r"[A-ZÁÉÍÓÚÑ][a-záéíóúüñ'’]+(?:-?[A-Z][a-z]+)?"
_AS_TYPED = rf"(?:[A-Z]\. ?){{0,2}}(?:{_NAME}|[A-Z]{{3,}})"
_DOSE = r"(?!\s?(?:mg|mcg|ml|units?|mm|cm|kg|%|times|veces)\b)"
_PATTERNS = {
    "E-mail address": r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}",
    "Record number": (
        r"(?i:\b(?:mrn|nhs|nhc|ssn|dni|nie|record|chart|account|patient id|hospital|historia(?: clínica)?)"
        r"(?: (?:number|no\.?|n\.?º))?)(?: is)?[ :#]{1,4}[A-Z]{0,3}\d[\d -]{3,15}\d[A-Z]?"
        r"|\b\d{3}-\d\d-\d{4}\b|(?<![\d.,])\b[A-Z]{0,3}\d{7,12}[A-Z]?\b" + _DOSE
    ),
    "Phone number": (
        r"(?<![\w.])(?:\+\d{1,3}(?:[ .-]?\d){8,11}|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{3,4}"
        r"|0\d{2,4} \d{3,4} ?\d{3,4}|[6-9]\d\d(?: \d\d){3})\b"
    ),
    "Date": (
        r"(?<![\d/.-])(?:[0-3]?\d ?([/.-]) ?[0-3]?\d ?\1 ?(?:19|20)\d\d|[0-3]?\d/[0-3]?\d/\d\d"
        r"|(?:19|20)\d\d[/-][01]\d[/-][0-3]\d|[0-3]\d([.-])[0-3]\d\2\d\d)"
        rf"(?![\d/])|(?i:\b[0-3]?\d-{_MONTH}-\d{{2,4}}|\b[0-3]?\d(?:st|nd|rd|th)? (?:of |de )?{_MONTH}\b(?<!may)"
        rf"(?:,? (?:de )?\d{{4}})?"
        rf"|\b[0-3]?\d may \d{{4}}|\b{_MONTH}\.? [0-3]?\d(?:st|nd|rd|th)?\b{_DOSE}(?: ?, \d{{4}})?)"
    ),
    "Name": (
        rf"\b(?:Mr|Mrs|Ms|Miss|Mx|Dr|Dra|Prof|Sr|Sra|Srta|Don|Doña)(?: ?\. ?| ){_AS_TYPED}(?: {_NAME})?"
        rf"|(?i:\b(?:name|nombre|patient|paciente|signed by):|\b(?:name is|named|se llama))"
        rf" ?{_AS_TYPED},?(?: {_AS_TYPED})+"
        rf"|\b(?!The|This|Our|Patient){_NAME} (?!Patient){_NAME}"
        r"(?=,? (?:is an? |an? )\d{1,3}[- ](?:years?|yo\b)| was (?:admitted|seen|born|discharged|referred))"
    ),
    "Address": (
        rf"\b\d{{1,5}} (?:{_NAME} ){{1,3}}(?:Street|St|Road|Rd|Avenue|Ave|Lane|Drive|Boulevard)\b"
        rf"|\b(?:[Cc]alle|[Aa]venida) (?:de )?{_NAME}|\b[A-Z]{{1,2}}\d[A-Z\d]? \d[A-Z]{{2}}\b|https?://\S{{1,200}}"
    ),
}
_COMPILED = {kind: re.compile(pattern) for kind, pattern in _PATTERNS.items()}
# For each kind, something that every match has, in lower case. A hint is far quicker to look for than the kind's
# pattern, and most texts have none.
_HINTS = {
    "E-mail address": re.compile("@"),
    "Record number": re.compile(r"\d[\d -]{3}\d"),
    "Phone number": re.compile(r"\d[\d ().-]{7}\d"),
    "Date": re.compile(rf"\d(?: ?[/.-] ?\d|(?:st|nd|rd|th)?[ -](?:of |de )?{_MONTH})| (?<=[a-z.] )\d"),
    "Name": re.compile(
        r"\b(?:m[rsx]s?|miss|[ds]ra?|prof|srta|don|doña)[. ]|:|name|llama|\d[- ]y| was (?:adm|seen|born|disch|refer)"
    ),
    "Address": re.compile(r" (?:st|street|road|rd|ave|avenue|lane|drive|boulevard|\d[a-z][a-z])\b|calle |avenida |://"),
}


def find_identifiers(text: str) -> Iterator[tuple[str, str]]:
    """Yield (kind, words) for each part of the text that looks like an identifier, such as a date or a name."""
    taken: list[tuple[int, int]] = []
    small = text.lower()
    for kind, pattern in _COMPILED.items():
        if not _HINTS[kind].search(small):
            continue
        for match in pattern.finditer(text):
            if not any(start < match.end() and match.start() < end for start, end in taken[-50:]):
                taken.append(match.span())
                yield kind, match[0]


class IdentifierExample(TypedDict):
    """Words that look like an identifier, and the stretch of text around them."""

    match: str
    context: str


class Finding(TypedDict):
    """One kind of identifier, with the number of texts that have it."""

    kind: str
    texts: int
    examples: list[IdentifierExample]


def summarise_identifiers(texts: Iterable[str]) -> list[Finding]:
    """Return a Finding for each kind of identifier in the texts, the commonest first.

    A repeated text counts once, and the examples are the first different matches.
    """
    counts, examples = Counter[str](), defaultdict[str, dict[str, str]](dict)
    for text in dict.fromkeys(texts):
        found = list(find_identifiers(text))
        counts.update({kind for kind, _ in found})
        for kind, words in found:
            if len(examples[kind]) < MOST_EXAMPLES:
                start = text.index(words)
                examples[kind].setdefault(words, text[max(start - 40, 0) : start + len(words) + 40])
    return [
        Finding(kind=kind, texts=count, examples=[{"match": k, "context": v} for k, v in examples[kind].items()])
        for kind, count in counts.most_common()
    ]
