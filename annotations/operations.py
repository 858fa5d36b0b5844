"""How a feature declares what members can do, once for the page, the API and the command.

Each feature lists its Operations in its own `operations.py`. `core.forms`, `core.api_input` and `core.cli` turn their
Settings into form fields, serializer fields and options. Nothing here imports Django, so `--help` answers at once.
"""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from enum import Enum, StrEnum, auto
from typing import Any


class Role(StrEnum):
    """A member's rank in a Project, highest first.

    A reviewer ranks below a viewer because reviewing must be blind to which System wrote what.
    """

    OWNER = "owner"
    RESEARCHER = "researcher"
    VIEWER = "viewer"
    REVIEWER = "reviewer"

    def includes(self, other: "Role") -> bool:
        """Return whether this Role may do all that `other` may."""
        ranks = list(Role)
        return ranks.index(self) <= ranks.index(other)


ROLE_LABELS = {role.value: role.capitalize() for role in Role}


class Type(Enum):
    """What kind of value a Setting holds."""

    TEXT = auto()
    LONG_TEXT = auto()
    """Text with line breaks, which a page shows in a larger box."""
    INTEGER = auto()
    NUMBER = auto()
    YES_NO = auto()
    MONEY = auto()
    """Cents in the API and in actions. On a page and in a command it is typed in dollars or pounds."""
    DATE = auto()


Choices = Mapping[str, str]
"""Each allowed value, with the words that a page shows for it."""


@dataclass(frozen=True)
class Setting:
    """One value that a user gives to an Operation.

    Every interface hands the action only the Settings that were given. The action or the model applies `default`.
    """

    name: str
    """The name of the form's field, of the API's key and of the action's parameter."""
    type: Type
    label: str
    help: str = ""
    _: KW_ONLY
    default: Any = None
    """The value that applies when none is given. A form starts with it, and the other interfaces state it."""
    when_unset: str = ""
    """What happens without a value, where no `default` can say it, as in "Default: no limit."."""
    required: bool = False
    clearable: bool = False
    """Whether a user can ask for no value: by an empty field, by null, "" or [] in the API, or by `--no-NAME`."""
    many: bool = False
    """Whether it is a list. A command then takes its option more than once."""
    choices: Choices | Callable[[], Choices] | None = None
    """A function gives choices from a registry. A page offers them, and the action checks the value.

    Choices that depend on stored rows are not declared: the form adds them with `dataclasses.replace`.
    """
    minimum: int | None = None
    maximum: int | None = None
    max_length: int | None = None
    option: str = ""
    """The command's option, if it is not the name with hyphens."""
    metavar: str | None = None
    """What `--help` shows in place of the value."""

    @property
    def fixed_choices(self) -> Choices | None:
        return None if callable(self.choices) else self.choices

    @property
    def empty_value(self) -> Any:
        """The value that an action gets when a `clearable` Setting is cleared."""
        if self.many:
            return []
        return "" if self.type in (Type.TEXT, Type.LONG_TEXT) and self.choices is None else None

    @property
    def description(self) -> str:
        """The label, the help and the default as one text, for the API's docs and for `--help`."""
        default = self.when_unset or self._default_in_words()
        sentences = [f"{self.label.rstrip('.')}.", self.help, f"Default: {default}." if default else ""]
        return " ".join(filter(None, sentences))

    def _default_in_words(self) -> str:
        if self.default is None or self.type is Type.LONG_TEXT:
            return ""
        if self.type is Type.YES_NO:
            return "yes" if self.default else "no"
        return ", ".join(map(str, self.default)) if self.many else str(self.default)


@dataclass(frozen=True)
class Operation:
    """Something that a member of a Project can do: the least Role that it needs, and the Settings that it takes."""

    role: Role
    settings: tuple[Setting, ...] = ()


READ = Operation(Role.VIEWER)
"""Looking at a Project's data, wherever that takes no Settings and shows no secret."""
ADD_DATA = Operation(Role.RESEARCHER)
"""Bringing a file's contents into a Project. A feature whose import takes Settings declares its own, with this Role."""


ENCODING = Setting("encoding", Type.TEXT, "The files’ encoding, such as cp1252 or mac-roman", when_unset="found out")
SHEET = Setting("sheet", Type.TEXT, "The name or number of a workbook’s sheet")


def major_units(cents: int) -> str:
    """Return cents as dollars or pounds, such as "1.50"."""
    return f"{cents // 100}.{cents % 100:02}"


def in_cents(amount: str | Decimal) -> int:
    """Return an amount of dollars or pounds as cents."""
    return int(Decimal(amount) * 100)
