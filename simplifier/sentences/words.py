"""The model-written word lists, and the patterns, that the rules for lists, lines and stops share."""

import re

from simplifier.tokens import word_set

Span = tuple[int, int]

REACH = 60
"""How many characters before a stop or a marker the rules read."""
CLOSERS = "\"'”’»)]"
OPENERS = "\"'“‘«([¿¡"
NEXT_CHARACTER = re.compile(r"\s*(\S)")
HEADING = re.compile(r"[A-ZÁÉÍÓÚ][\w /-]{0,40}:")
# A last word that leaves its phrase unfinished, such as "the" or "with".
DANGLES = re.compile(
    r"(?<!\S)(?:the|an?|of|to|in|on|at|by|with|without|for|from|and|or|than|about|your|his|her|is|was|were|"
    r"el|la|los|las|una?|del?|al|en|con|sin|para|por|que|su|y|o)\Z"
)
SHORTEST_WRAPPED_LINE = 45
ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
# Words that are named by the number or the letter after them.
LABELS = word_set(
    "type stage grade class group phase level factor table figure step day week cycle visit section chapter part arm "
    "plan appendix panel schedule category zone lead room bed age aged gravida para vit vitamin vitamins hepatitis hep "
    "influenza flu protein troponin strep streptococcus hemophilia haemophilia immunoglobulin apolipoprotein apo "
    "cystatin penicillin amphotericin polymyxin mitomycin cyclosporine coenzyme medicare child pugh "
    "tipo estadio grado clase grupo fase nivel tabla figura paso día semana ciclo sección apartado anexo vitamina "
    "vitaminas gripe proteína troponina hemofilia inmunoglobulina penicilina anfotericina linfocitos células rayos"
)
_DOTTED = re.compile(r"(?:[^\W\d_]{1,2}\.){1,4}(?:[^\W\d_]{1,2}|\d[\d-]{0,4}\.?(?:h|hr|hrs)?|day|daily)", re.I)
# These say how or when a medicine is taken, and can also stand before its name: "started on p.o. Keflex".
ROUTES = word_set("p.o i.v i.m s.c s.q s.l p.r p.r.n q.d b.i.d t.i.d q.i.d q.h.s v.o")
CONNECTIVES = word_set("e.g i.e eg ie vs cf viz incl esp ej p.ej ee vit")
TITLES = word_set("dr drs mr mrs ms mx prof st mt rev dra dras sr sra sres srta profa dña sta sto lic")
BEFORE_NUMBER = word_set(
    "approx aprox ca max máx min mín no nos num núm nº fig figs tab tabs cap caps cáp cáps comp amp p pp pag pág págs "
    "vol ref refs art sec secc apdo tel ext eq suppl q jan feb mar apr jun jul aug sep sept oct nov dec"
)
UNITS = word_set("mg mcg ml g kg cm mm oz lb lbs tsp tbsp h hr hrs mins wk wks mo mos yr yrs")
_OTHER_ABBREVIATIONS = word_set(
    "al etc inc ltd co corp jr uu ud uds pt pts sp spp subsp var resp dept hosp inj sol susp temp wt ht hx dx neg pos "
    "gtt gtts"
)
ABBREVIATIONS = CONNECTIVES | TITLES | BEFORE_NUMBER | UNITS | _OTHER_ABBREVIATIONS
# Words that open sentences and are not names.
_OPENING_WORDS = word_set(
    "he she they we it i you his her their our its your the this that these those there a an in on at for if when "
    "after however most many some all no both patient patients pt but as "
    "take stop continue call return hold follow avoid check recheck start give use resume discontinue "
    "el la los las un una él ella se en es este esta estos estas si por para sin tome paciente"
)
_END_OF_DOSE = re.compile(
    r"""(?:(?<![^\W\d])|(?=/))(?:
        mg|mcg|µg|ml|meq|iu|units?|tab(?:let)?s?|capsules?|puffs?|drops?|po|bid|tid|qid|qd|qhs|prn|(?:[a-z]\.){2,3}
        | daily|nightly|weekly|monthly|bedtime|morning|evening|night|needed|directed|meals|food|mouth
        | hours|days|weeks|months|diari[oa]s?|horas|días|semanas|meses|noche|mañana|comidas
        # After a count or a word such as "next", these nouns don't wait for a number, as they do in "on day 2".
        | (?:/|(?:\d|an?|one|per|each|every|other|next|last|this|first|second|third|q\.?|al|por|cada|una?)[ -])
          (?:hour|day|week|month|cycle|visit|día|semana|mes|ciclo)
    )(?:\ only)?\Z""",
    re.I | re.X,
)


def is_abbreviation(word: str) -> bool:
    """Return whether the stop after a word may be the word's own."""
    if len(word) == 1:
        return word.isalpha()
    if "." in word:
        return _DOTTED.fullmatch(word) is not None
    return word.lower() in ABBREVIATIONS


def opens_sentence(word: str) -> bool:
    """Return whether a word has its capital only because it opens a sentence."""
    return word[0].isupper() and word.lower() in _OPENING_WORDS


def ends_dose(text: str) -> bool:
    """Return whether a text ends as a prescription does, with an amount, a route, a frequency or a duration."""
    return _END_OF_DOSE.search(text, max(len(text) - 24, 0)) is not None
