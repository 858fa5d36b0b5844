"""Which column of a table of answers holds what: as the caller says, or else as the names suggest.

A long table has one answer in a row. A wide one has several: a column for each question, a column for each system, or
numbered groups of columns such as question_1, correct_1, question_2, correct_2.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from simplifier.errors import InputError

ColumnMapping = Mapping[str, str | Sequence[str] | None]
"""By role, the name of a column or the names of several. A * stands for any characters, and None for no column."""

_USUAL_NAMES = {
    "item": "item itemid sentence sentenceid sentid textid passageid paraid paragraphid id passage",
    "worker": "worker workerid reader readerid participant participantid prolificpid rater raterid annotator "
    "annotatorid judge judgeid subject subjectid user userid respondent respondentid",
    "document": "document documentid doc docid noteid articleid",
    "group": "group readergroup workergroup",
    "original": "original originaltext source",
    "system": "system systemname model modelname condition arm version",
    "system_a": "systema modela system1 model1 systemleft leftsystem",
    "system_b": "systemb modelb system2 model2 systemright rightsystem",
    "winner": "winner choice preference preferred",
    "question": "question questionid criterion aspect dimension",
    "wording": "wording questiontext",
    "rating": "rating score value response answer",
    "scale_ends": "scaleends",
    "correct": "correct iscorrect iscorrectanswer",
    "answer": "answer response choice",
    "key": "key correctanswer",
    "unanswerable": "unanswerable nonanswer",
    "seconds": "seconds readingtime readingseconds",
    "text": "text output simplified rewrite",
    "text_a": "texta outputa",
    "text_b": "textb outputb",
    "verdict": "verdict",
    "pair": "pair",
    "side": "side",
    "judges": "judges",
    "baseline": "baseline",
    "stopped": "stopped",
    "simulated": "simulated",
    "word": "word",
    "prediction": "prediction predicted score rating",
}
"""For each role, the names that suggest it, without case or marks and the likeliest first."""
_OF_ANY_ANSWER = ("item", "worker", "document", "group", "original")
_JOINED = ("item", "worker", "document", "group")
"""Several columns in one of these roles all belong to every answer of a row. In other roles each has its own."""
_MTURK_PREFIX = re.compile(r"^(?:input|answer)\.", re.I)
_NO_ANSWERS = re.compile(
    r"(?:^|[\W_])(?:id|idx|index|no|unnamed|age|year|time|duration|seconds|order|trial|batch|row)(?:$|[\W_])|^\W*$",
    re.I,
)


@dataclass(frozen=True)
class Roles:
    """The roles that the columns of one design's table can have."""

    value: str
    """The role of the answer itself."""
    systems: tuple[str, ...]
    optional: tuple[str, ...]

    @property
    def of_columns(self) -> tuple[str, ...]:
        return (self.value, *self.systems, *_OF_ANY_ANSWER, *self.optional)

    @property
    def may_have_system_columns(self) -> bool:
        return self.value in ("rating", "correct")

    @property
    def names(self) -> tuple[str, ...]:
        """Every role that a caller can give. `systems` names columns that each hold the answers on one system."""
        return (*self.of_columns, "systems") if self.may_have_system_columns else self.of_columns


COMPARISON_ROLES = Roles("winner", ("system_a", "system_b"), ("question", "text_a", "text_b"))
RATING_ROLES = Roles("rating", ("system",), ("question", "wording", "text", "scale_ends"))
COMPREHENSION_ROLES = Roles(
    "correct", ("system",), ("question", "wording", "text", "unanswerable", "seconds", "answer", "key")
)
GAIN_ROLES = Roles("verdict", ("system",), ("pair", "side", "judges", "baseline", "stopped", "simulated", "word"))
PREDICTION_ROLES = Roles("prediction", ("system",), ("question", "text"))
COMPARISON_PREDICTION_ROLES = Roles("prediction", COMPARISON_ROLES.systems, COMPARISON_ROLES.optional)


@dataclass(frozen=True)
class Slot:
    """Where one of a row's answers stands."""

    columns: Mapping[str, Sequence[str]]
    """By role, its columns. Only an item, a worker, a document and groups can have several."""
    from_header: Mapping[str, str] = field(default_factory=dict)
    """The system or the question, where the name of the answer's column gives it."""


def column_names(given: str | Sequence[str] | None) -> list[str]:
    """Return the names that a ColumnMapping gives for one role."""
    return [given] if isinstance(given, str) else [*map(str, given or ())]


def find_columns(
    roles: Roles, header: Sequence[str], mapping: ColumnMapping, has_answers: Callable[[str], bool]
) -> dict[str, list[str]]:
    """Return the columns of each role that has any. `has_answers` says whether a column's cells could be answers.

    A role that is needed may be left without one, which `slots_of` refuses.
    """
    found = {}
    for role, names in mapping.items():
        if role.lower() not in roles.names:
            raise InputError(f"{role} is not a role of a column. The roles are {', '.join(roles.names)}.")
        found[role.lower()] = [column for name in column_names(names) for column in _named(name, header)]

    def free() -> list[str]:
        taken = {column for columns in found.values() for column in columns}
        return [column for column in header if column not in taken]

    for role in roles.of_columns:
        if role not in found and not (found.get("systems") and role in (roles.value, "system")):
            is_wide = len(found.get(roles.value, ())) > 1
            found[role] = _guessed(role, free(), prefer_numbered=is_wide)
            if is_wide and role not in _JOINED and len(found[role]) not in (1, len(found[roles.value])):
                found[role] = []
    found = {role: columns for role, columns in found.items() if columns}
    if not _is_answered(roles, found) and roles.may_have_system_columns:
        usable = [column for column in free() if not _says_no_answers(column) and has_answers(column)]
        usable = [column for column in usable if column.lower().startswith("answer.")] or usable
        if "system" not in found and (original := found.get("original")) and has_answers(original[0]):
            usable = [*found.pop("original"), *usable]
        if len(usable) >= (1 if "system" in found else 2):
            found[roles.value if "system" in found else "systems"] = usable
    return found


def _is_answered(roles: Roles, found: Mapping[str, Sequence[str]]) -> bool:
    return roles.value in found or "systems" in found or {"answer", "key"} <= found.keys()


def slots_of(roles: Roles, found: Mapping[str, Sequence[str]]) -> list[Slot]:
    """Return where each of a row's answers stands, given the columns of each role."""
    needed = ["item", *(() if "systems" in found else roles.systems)]
    needed += [] if _is_answered(roles, found) else [roles.value]
    if missing := [role for role in needed if role not in found]:
        raise InputError(f"the column {missing[0].upper()} is missing. Rename a column, or give one that role.")
    columns = dict(found)
    named_by_header = "question"
    if "systems" in columns:
        columns[roles.value], named_by_header = columns.pop("systems"), "system"
    values = columns.get(roles.value) or columns["answer"]
    for role, own in columns.items():
        if role not in _JOINED and len(own) not in (1, len(values)):
            raise InputError(f"{role} has {len(own)} columns, but the answers have {len(values)}.")

    def of_slot(role: str, place: int) -> Sequence[str]:
        own = columns[role]
        is_numbered_alike = len(own) > 1 and [*map(_number, own)] == [*map(_number, values)] and _number(own[0])
        if len(own) == 1 or (role in _JOINED and not is_numbered_alike):
            return own
        return [own[place]]

    def from_header(column: str) -> dict[str, str]:
        if named_by_header == "system":
            names_it = True
        elif len(values) == 1:
            names_it = "question" not in columns and _folded(column) not in _USUAL_NAMES[roles.value].split()
        elif _number(column):
            # Beside system_1 and system_2, rating_1 and rating_2 answer one question.
            others = (role for role in ("item", "worker", *roles.systems) if role in columns)
            names_it = "question" not in columns and all(of_slot(role, 0) == of_slot(role, 1) for role in others)
        else:
            names_it = len(columns.get("question", ())) < 2
        return {named_by_header: _MTURK_PREFIX.sub("", column)} if names_it else {}

    return [
        Slot({role: of_slot(role, place) for role in columns}, from_header(column))
        for place, column in enumerate(values)
    ]


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", _MTURK_PREFIX.sub("", name).casefold())


def _number(name: str) -> int:
    """Return the number that a column's name ends in, or 0 if there is none."""
    digits = re.search(r"[0-9]{1,6}$", name)
    return int(digits[0]) if digits else 0


def _says_no_answers(name: str) -> bool:
    return bool(_NO_ANSWERS.search(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))) and _folded(name) != "notext"


def _named(name: str, header: Sequence[str]) -> list[str]:
    """Return the columns that a caller means by a name, in any letter case."""
    if name in header:
        return [name]
    pattern = re.compile(".*".join(map(re.escape, name.split("*"))), re.I)
    if not (columns := [column for column in header if pattern.fullmatch(column)]):
        raise InputError(f"there is no column {name}. The columns are {', '.join(filter(None, header))}.")
    return sorted(columns, key=_number)


def _guessed(role: str, header: Sequence[str], *, prefer_numbered: bool) -> list[str]:
    """Return the column whose name suggests a role, or the numbered columns whose names do."""
    for usual in _USUAL_NAMES[role].split():
        plain = [column for column in header if _folded(column) == usual][:1]
        numbered = sorted((each for each in header if re.fullmatch(rf"{usual}\d+", _folded(each))), key=_number)
        if len(numbered) > 1 and (prefer_numbered or not (plain or role in _JOINED or role.startswith("system"))):
            return numbered
        if plain:
            return plain
    return []
