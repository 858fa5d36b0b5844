"""Telling the line breaks that end a sentence from those that only wrap a line.

Every break gets a yes or a no, since a text is divided into sentences once, and the rules know lists and prescriptions.
`simplifier.wrapping` asks the same question for the simplifier, with other rules and a third answer, "doubtful". The
two disagree on some breaks, so neither can stand in for the other.
"""

import re

from simplifier.sentences.lists import BULLET, BULLETS
from simplifier.sentences.words import (
    DANGLES,
    HEADING,
    OPENERS,
    REACH,
    SHORTEST_WRAPPED_LINE,
    TITLES,
    Span,
    ends_dose,
    is_abbreviation,
    opens_sentence,
)

_INNER_BULLET = re.compile(rf"[{BULLETS}](?<=\s.)")
_ENDS_IN_STOP = re.compile(r"[.!?:…][\"'”’»)\]]*(?:\[[\d,– -]{1,20}\]|[⁰¹²³⁴-⁹]{1,3})?\Z")
_HAS_STOP = re.compile(r"[.!?](?<!\..\.)(?!\d)")
_BRACKETED_SHORT_FORM = re.compile(r"\([A-Z][\w-]{1,9}\)")
# These words, which are model-written, wait for an object, and that is often a name with a capital.
_WAITS_FOR_OBJECT = re.compile(
    r"\b(?:(?:start|tak|add|stopp|hold|us|giv|receiv|continu|resum|includ|increas|decreas|reduc|prescrib|try)ing|"
    r"takes?|took|includes?|included|receives?|gave|recommends?|such as|(?:on|with|of|and|to) (?:oral|IV|intravenous)|"
    r"(?:he|she|they|we|I|who|patient|and|then|to)(?: was| were| has| had| will| also| then){0,2} "
    r"(?:given|prescribed|recommended|received|(?:start|add)(?:ed)?|continued?|began|begin)|"
    r"toma|tomando|iniciar|añadir|recibió|se (?:pautó|inició|añadió))\Z",
    re.I,
)
# A medicine's name of a few words, and then its dose or its form.
_ENTRY = re.compile(
    r"(?:(?!(?:an?|the|of|to|in|on|at|by|with|for|from|and|or|but|then|plus|until|up|about|is|was|were|"
    r"daily|de|y|o|con|en|hasta|más|\w+(?:ed|ing))\b)[^\W\d_][\w/-]{0,30} ){1,4}"
    r"(?:\d[\d.,/-]{0,10} ?(?:%|(?:mg|mcg|µg|g|ml|meq|iu|ui|units?|puffs?|drops?|tab(?:let)?s?)\b)|"
    r"(?:inhaler|cream|ointment|patch|spray)\b)",
    re.I,
)
_DOSE_AND_MORE = re.compile(r"\d ?(?:mg|mcg|units?) [^,;]*\Z")
_FINITE_VERB = re.compile(r"\b(?:is|was|were|are|has|had|have|will)\b")
_WRAPPED_WIDTHS = range(30, 133)


def blocks_of(text: str, items: dict[int, int]) -> list[Span]:
    """Return the stretches that no sentence leaves: the lines, with wrapped ones joined, cut at each list item."""
    lines, position = [], 0
    for line in text.splitlines(keepends=True):
        if length := len(line.rstrip()):
            lines.append((position + len(line) - len(line.lstrip()), position + length))
        position += len(line)
    if len(lines) > 1:
        lines = _without_wraps(text, lines, items)
    bullets = [] if text.isascii() else [bullet.start() for bullet in _INNER_BULLET.finditer(text)]
    if not items and not bullets:
        return lines
    blocks, cuts = [], sorted([*items, *bullets], reverse=True)
    for start, end in lines:
        while cuts and cuts[-1] < end:
            cut = cuts.pop()
            if cut > start:
                blocks.append((start, start + len(text[start:cut].rstrip())))
                start = cut
        blocks.append((start, end))
    return blocks


def _without_wraps(text: str, lines: list[Span], items: dict[int, int]) -> list[Span]:
    """Join the lines that were only broken because the next word did not fit the page."""
    texts = [text[start:end] for start, end in lines]
    # The lines that may go on from the one above. Those of a paragraph, a heading or a list item start afresh.
    doubtful = [
        n
        for n in range(1, len(lines))
        if _may_go_on(texts[n - 1], texts[n])
        and lines[n][0] not in items
        and len(text[lines[n - 1][1] : lines[n][0] + 1].splitlines()) == 2
    ]
    if not doubtful and not items:
        return lines
    width = max(map(len, texts))
    full = {n for n in doubtful if width in _WRAPPED_WIDTHS and _is_full(texts[n - 1], texts[n], width)}
    # Every list has a longest item, so a full line or two prove nothing.
    is_wrapped_text = sum(not texts[n][0].isupper() for n in full) >= max(3, len(lines) / 4)
    joined: set[int] = set()
    for n in reversed(doubtful):
        above, line = texts[n - 1], texts[n]
        is_prose = n + 1 in joined or _HAS_STOP.search(line) is not None
        opens_list = n > 1 and texts[n - 2].endswith(":")
        # A line as full as the wrapped one below it was wrapped too, unless a sentence plainly begins between them.
        is_in_paragraph = (
            n + 1 in joined and n in full and len(line) >= SHORTEST_WRAPPED_LINE and not _begins_afresh(above, line)
        )
        is_wrapped = (is_wrapped_text and n in full) or is_in_paragraph
        if is_wrapped or _reads_as_wrapped(above, line, is_prose=is_prose and not opens_list):
            joined.add(n)
    # A list number may have a line to itself.
    joined.update(n for n in range(1, len(lines)) if items.get(lines[n - 1][0]) == lines[n - 1][1])
    whole: list[Span] = []
    for number, (start, end) in enumerate(lines):
        if number in joined:
            start = whole.pop()[0]
        whole.append((start, end))
    return whole


def _may_go_on(above: str, line: str) -> bool:
    """Return whether nothing rules out that a line continues the sentence of the line above."""
    if above[-1] == ".":
        # After "p.o." or "J." the stop's own rules decide, which they can only do if the lines are joined.
        if not is_abbreviation(above[-12:-1].rpartition(" ")[2].lstrip(OPENERS)):
            return False
    elif _ENDS_IN_STOP.search(above[-30:]):
        return False
    return not (BULLET.match(line) or HEADING.match(line) or _is_next_medicine(above, line))


def _is_next_medicine(above: str, line: str) -> bool:
    """Return whether a line names a medicine and its dose under a line that has finished with another."""
    if not _ENTRY.match(line):
        return False
    if above[-1] in ",;" or DANGLES.search(above[-12:]) or _WAITS_FOR_OBJECT.search(above[-40:]):
        return False
    if _ENTRY.match(above) and not _FINITE_VERB.search(above):
        return True
    # In "was started on p.o." and "takes 40 mg", the name is still to come.
    return ends_dose(above) and _DOSE_AND_MORE.search(above[-REACH:]) is not None


def _begins_afresh(above: str, line: str) -> bool:
    """Return whether a line opens as a sentence does, or stands under a heading or a whole prescription."""
    first = line.split(maxsplit=1)[0].rstrip(",")
    is_heading = above.isupper() or above.istitle()
    return opens_sentence(first) or is_heading or ends_dose(above) or not _FINITE_VERB.search(above)


def _is_full(above: str, line: str, width: int) -> bool:
    """Return whether the first word of `line` would hardly have fitted on the line above, on a page of this width."""
    return len(above) + 1 + len(line.split(maxsplit=1)[0]) > 0.9 * width


def _reads_as_wrapped(above: str, line: str, *, is_prose: bool) -> bool:
    """Return whether two lines show by themselves that they are one.

    `is_prose` says that a full stop comes later, which it would not in a list.
    """
    if DANGLES.search(above[-12:]):
        return line[0].islower() or len(above) >= SHORTEST_WRAPPED_LINE
    if _BRACKETED_SHORT_FORM.match(line):
        return True
    waits = _WAITS_FOR_OBJECT.search(above[-40:]) or (above[-1] == "," and is_prose and _FINITE_VERB.search(above))
    if waits and len(above) >= SHORTEST_WRAPPED_LINE and line[0].isupper():
        return not opens_sentence(line.split(maxsplit=1)[0])
    if len(above) < SHORTEST_WRAPPED_LINE or not _is_full(above, line, len(line)):
        return False
    if above[-1] == "." and above[-12:-1].rpartition(" ")[2].lower() in TITLES:
        return True
    return not line[0].isupper() and (is_prose or above[-1] == ",")
