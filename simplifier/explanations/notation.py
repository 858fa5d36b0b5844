"""Shorthand that follows a pattern, such as "q6h" and "G3P2". Model-written, and not clinically validated.

Each explanation says how to read the notation, and never whether the value is good or bad.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from simplifier.explanations.glossary import Found, GlossaryEntry

_NEAR = 60


class Rule(NamedTuple):
    r"""One kind of notation, with its explanation in English and in Spanish.

    The explanations may quote the groups of `pattern` as \1 and \2. A group called `term` narrows the span to itself. A
    language without an explanation doesn't have the notation. If `near` is given, it must match within a few words.
    """

    pattern: str
    kind: str
    en: str
    es: str = ""
    near: str = ""


_N = r"\d{1,3}"
_TO = r"(?: ?[-–] ?| to )"
_HOURS = r" ?(?i:hours?|hrs?|h)"
_EVERY = r"(?i:q)\.? ?"
_CADA = r"(?i:c)/ ?"
_SPINE = (
    r"(?i)\b(?:spin(?:e|al|ous)|v[eé]rtebr|dis[ck](?:s|os?|al|ectomy)?\b|lumb[ao]|columna|foram|radicul|facet|laminect"
    r"|stenosis|fusion|e?spond[iy]l|nerve root|herni|fractur|epidural)"
)
_BONE = r"(?:C[1-7]|T(?:1[0-2]|[1-9])|L[1-5]|S[1-5])"
_SPINE_EN = "C is the neck, T the chest, L the lower back and S the base, each numbered from the top"
_SPINE_ES = "C es el cuello, T el tórax, L la zona lumbar y S el sacro, numerados desde arriba"
_AWARE = "a check of awareness, with a point each for knowing who you are, where, when, and sometimes why"
_GRADE = r"(?:[0-4] ?[-–] ?)?[1-4]\+|\+[1-4]"
_LINKING = r"(?i:[:,]? (?:is|are|was|were|of|testing|exam|shows?|reveals?|graded|at|de|es)\b){0,3}:? "
_DESCRIBING = r"(?: (?!(?i:and|with|for|the|an?|her|his|y|con|por|el|la)\b)[^\W\d]{2,12}){0,3} "
_AFTER_A_NUMBER = r"(?:(?<=\d)|(?<=\d\s))"


def _score_rules(score: str, names: str, en: str, es: str) -> tuple[Rule, Rule]:
    """Return the rules for a score just before or after the name of what it scores. Elsewhere it may be a date."""
    return (
        Rule(rf"(?<!on )(?P<term>{score})(?={_DESCRIBING}(?i:{names})\b)", "test", en, es),
        Rule(rf"(?i:{names}){_LINKING}(?P<term>{score})(?! ?(?i:m[gl]|pitting|o?edema|pulse|reflex))", "test", en, es),
    )


_SCHEDULES = (
    Rule(rf"{_EVERY}({_N}){_TO}({_N}){_HOURS}", "other", r"every \1 to \2 hours"),
    Rule(rf"{_EVERY}1?{_HOURS}", "other", "every hour"),
    Rule(rf"{_EVERY}({_N}){_HOURS}", "other", r"every \1 hours"),
    Rule(rf"{_EVERY}({_N}){_TO}({_N}) ?(?i:min(?:ute)?s?)", "other", r"every \1 to \2 minutes"),
    Rule(rf"{_EVERY}([2-9]|\d\d) ?(?i:min(?:ute)?s?)", "other", r"every \1 minutes"),
    Rule(r"(?:q\.? ?|Q(?=\d\dD|\dD))([2-9]|\d\d) ?(?i:days?|d)", "other", r"every \1 days"),
    Rule(r"(?:q\.? ?|Q(?=\d\dW|\dW))([2-9]|\d\d) ?(?i:weeks?|wks?|w)", "other", r"every \1 weeks"),
    Rule(r"q\.? ?([2-9]|\d\d) ?(?:months?|mos?)", "other", r"every \1 months"),
    Rule(rf"{_CADA}({_N}){_TO}({_N}) ?(?i:horas|hs?)", "other", "", r"cada \1 a \2 horas"),
    Rule(rf"{_CADA}([2-9]|\d\d) ?(?i:horas|hs?)", "other", "", r"cada \1 horas"),
)
_EXAMINATION = (
    Rule(r"(?i:A ?[&+/] ?O|AA?O) ?[xX×] ?[1-4]", "test", f"alert and oriented, {_AWARE}"),
    Rule(r"(?i:oriented) ?(?:[xX×]|times) ?(?:[1-4]|two|three|four)", "test", _AWARE),
    Rule(r"(?i:oriented) ?(?P<term>[xX×] ?[1-4])", "test", _AWARE),
    *_score_rules(
        _GRADE,
        "(?:non-?)?pitting|o?edemas?",
        "a grade of swelling, on a scale from 1+ (least) to 4+ (most)",
        "un grado de hinchazón, en una escala de 1+ (el menor) a 4+ (el mayor)",
    ),
    *_score_rules(
        _GRADE,
        "reflex(?:es)?|DTRs?|reflejos?",
        "a grade of how strongly a reflex responds, on a scale from 0 (not at all) to 4+ (most)",
        "un grado de la respuesta de un reflejo, en una escala de 0 (ninguna) a 4+ (la mayor)",
    ),
    *_score_rules(
        _GRADE,
        "pulses?|pulsos?",
        "a grade of how strong a pulse feels, where 0 is not felt and higher is stronger",
        "un grado de la fuerza de un pulso: 0 es que no se nota, y un número mayor es más fuerte",
    ),
    *_score_rules(
        "[0-5][+-]?/5",
        "strength|motor|power|fuerza(?: muscular)?|balance muscular",
        "a score of muscle strength, on a scale from 0 (no movement) to 5 (full strength)",
        "una puntuación de la fuerza muscular, de 0 (sin movimiento) a 5 (fuerza completa)",
    ),
    *_score_rules(
        "(?:(?i:grade|grado) )?(?:(?:[1-5]-)?[1-6]/6|(?:I{1,3}|IV|VI?)/(?:VI|6))",
        "murmur|soplo(?: (?:holo|pan)?(?:sist|diast)ólico)?",
        "how loud a murmur is, on a scale from 1 (faintest) to 6 (loudest)",
        "la intensidad de un soplo, en una escala de 1 (el más suave) a 6 (el más fuerte)",
    ),
    Rule(
        r"(?:20/(?:15|20|25|30|40|50|60|70|80|100|200|400))",
        "test",
        "an eye chart score: what is read at 20 feet, against the distance from which standard sight reads it",
        "una medida de la vista: lo que se lee a 20 pies, frente a la distancia a la que lo lee una vista estándar",
        near=r"(?i)\b(?:vision|visual|acuity|eyes?|agudeza|visión|ojos?)\b",
    ),
    Rule(
        r"(?i:G) ?\d{1,2},? ?(?i:P) ?(?:\d(?:-\d){3}|\d{4})",
        "other",
        "G counts pregnancies; P counts full-term births, early births, losses or abortions, and living children",
    ),
    Rule(
        r"G\d{1,2},? ?P\d{1,2} ?Ab?\d",
        "other",
        "G counts pregnancies, P counts births, and A counts miscarriages and abortions",
        "G cuenta los embarazos, P los partos y A los abortos, espontáneos o no",
    ),
    Rule(
        r"G\d{1,2},? ?P\d{1,2}",
        "other",
        "G counts pregnancies, and P counts births",
        "G cuenta los embarazos y P los partos",
    ),
    Rule(
        r"(?:II|2)(?: ?[-–] ?| through | to )(?:XII|12)",
        "anatomy",
        "the numbers of the nerves of the head that serve sight, hearing, the face, swallowing and more",
        near=r"\b(?i:cranial nerve)|\bCNs?\b",
    ),
    Rule(
        r"S1(?:,? (?:and|y) |, ?|/| )?S2",
        "test",
        "the two main sounds of a heartbeat, made as the heart's valves close",
        "los dos ruidos principales de un latido, que se producen al cerrarse las válvulas del corazón",
        near=r"(?i)heart|cardi|murmur|rhythm|\bRRR\b|gallop|soplo|ruidos",
    ),
    *(
        Rule(pattern, "anatomy", f"a level of the spine: {_SPINE_EN}", f"un nivel de la columna: {_SPINE_ES}", near)
        for pattern, near in (
            (r"C4[-–/]C?5|C5[-–/]C?6|C6[-–/]C?7|C7[-–/]T1|T12[-–/]L1|L3[-–/]L?4|L4[-–/]L?5|L5[-–/]S1", ""),
            # Alone, T1 and T2 are also kinds of MRI picture, T3 and T4 hormones, and all four are stages of a tumor.
            (rf"(?!T[1-4][-–/]T?[1-4]\b){_BONE}[-–/](?:{_BONE}|1[0-2]|[1-9])", _SPINE),
            (r"(?:C[3-7]|T(?:1[0-2]|[5-9])|L[1-5])(?![-–/])", _SPINE),
        )
    ),
    Rule(
        r"(?:y?[cp])?T(?:[0-4][a-d]?|is|[xX]),? ?[cp]?N(?:[0-3][a-c]?|[xX])(?:,? ?[cp]?M(?:[01][a-c]?|[xX]))?",
        "test",
        "a code for a cancer's stage: T is the tumor's size or reach, N the nearby lymph nodes, and M spread to distant"
        " parts",
        "la etapa de un cáncer: T es el tamaño o alcance del tumor, N los ganglios cercanos y M la extensión lejana",
    ),
    Rule(r"POD ?#? ?(\d{1,2})", "other", r"day \1 after an operation"),
)
_P_VALUE = r"[pP](?:[- ]values?)? ?(?:<=|>=|[<>=≤≥]) ?(?:0?[.,·]\d{1,8})"
_STATISTICS = (
    Rule(
        _P_VALUE,
        "research",
        "a p-value: how likely a result at least this large would be by chance alone, if there were no real effect",
        "un valor p: la probabilidad de un resultado al menos así de grande solo por azar, si no hubiera efecto real",
    ),
    Rule(
        r"(?:9[059] ?% ?(?:CIs?|IC)|(?:CI|IC) ?(?:del? )?9[059] ?%)",
        "research",
        "confidence interval: the range of values for the true result that fit the study's data",
        "intervalo de confianza: el margen de valores del resultado real que encajan con los datos del estudio",
    ),
    Rule(
        r"(?<=[(\[])[nN] ?= ?\d{1,7}(?:,\d{3})?",
        "research",
        "the number of people or things that were counted",
        "el número de personas o cosas que se contaron",
    ),
    *(
        Rule(rf"(?P<term>a?{name})(?=[\])]?(?: ?[=:,] ?| )\d[.,·]\d)", "research", en, es, r"\b(?:CI|IC)\b")
        for name, en, es in (
            (
                "OR",
                "odds ratio: the odds of something in one group divided by those in another; 1 means no difference",
                "razón de probabilidades (odds ratio): compara dos grupos, y 1 significa que no hay diferencia",
            ),
            (
                "HR",
                "hazard ratio: how often something happens over time in one group against another; 1 means no"
                " difference",
                "cociente de riesgos: compara la rapidez con que ocurre algo en dos grupos; 1 es que no hay diferencia",
            ),
            (
                "RR",
                "relative risk: the chance or rate of something in one group against another; 1 means no difference",
                "riesgo relativo: el riesgo de un grupo dividido por el de otro; 1 es que no hay diferencia",
            ),
        )
    ),
)
_AMOUNTS = {
    "mg": ("milligrams", "miligramos"),
    "g": ("grams", "gramos"),
    "mcg|[µμu]g": ("micrograms", "microgramos"),
    "ng": ("nanograms", "nanogramos"),
    "pg": ("picograms", "picogramos"),
    "mEq|meq": ("milliequivalents", "miliequivalentes"),
    "mmol": ("millimoles", "milimoles"),
    "[µμu]mol|micromol": ("micromoles", "micromoles"),
    "nmol": ("nanomoles", "nanomoles"),
    "pmol": ("picomoles", "picomoles"),
    "IU|UI": ("international units", "unidades internacionales"),
    "mIU|mUI": ("thousandths of an international unit", "milésimas de unidad internacional"),
    "U": ("units", "unidades"),
}
_VOLUMES = {"[lL]": ("liter", "litro"), "d[lL]": ("deciliter", "decilitro"), "m[lL]": ("milliliter", "mililitro")}
_CONCENTRATION = re.compile(rf"(?<![^\W\d]|/)({'|'.join(_AMOUNTS)})/({'|'.join(_VOLUMES)})(?![\w/])")
_UNITS = (
    Rule(
        r"mm ?(?i:Hg)",
        "unit",
        "millimeters of mercury, a unit of pressure",
        "milímetros de mercurio, una unidad de presión",
    ),
    Rule(r"cm ?H2O", "unit", "centimeters of water, a unit of pressure", "centímetros de agua, una unidad de presión"),
    Rule(
        r"mg/kg(?!/)",
        "unit",
        "milligrams for each kilogram, usually of body weight",
        "miligramos por cada kilo, normalmente de peso corporal",
    ),
    Rule(
        r"mg/kg/(?:day|día|d)",
        "unit",
        "milligrams a day for each kilogram of body weight",
        "miligramos al día por cada kilo de peso corporal",
    ),
    Rule(
        r"mg/m[2²]",
        "unit",
        "milligrams for each square meter of the body's surface, which is worked out from height and weight",
        "miligramos por cada metro cuadrado de superficie corporal, que se calcula con la talla y el peso",
    ),
    Rule(
        r"kg/m[2²]",
        "unit",
        "weight in kilograms divided by height in meters squared, the unit of body mass index",
        "el peso en kilos dividido por la talla en metros al cuadrado, la unidad del índice de masa corporal",
    ),
    Rule(
        r"m[lL]/min/1[.,]73 ?m[2²]",
        "unit",
        "milliliters a minute, adjusted to a standard body size: a unit of how fast the kidneys filter blood",
        "mililitros por minuto, ajustados a un cuerpo de tamaño estándar: mide cuánta sangre filtran los riñones",
    ),
    Rule(r"m[lL]/min", "unit", "milliliters a minute, a rate of flow", "mililitros por minuto, una medida de flujo"),
    Rule(
        r"(?:m[lL]|cc)/hr?", "unit", "milliliters an hour, a rate of flow", "mililitros por hora, una medida de flujo"
    ),
    Rule(r"[lL]/min", "unit", "liters a minute, a rate of flow", "litros por minuto, una medida de flujo"),
    Rule(
        r"mmol/mol",
        "unit",
        "millimoles per mole, or parts in a thousand",
        "milimoles por mol, es decir, partes por mil",
    ),
    Rule(
        rf"{_AFTER_A_NUMBER}(?:mcg|[µμ]g)",
        "unit",
        "micrograms; a microgram is a thousandth of a milligram",
        "microgramos; un microgramo es la milésima parte de un miligramo",
    ),
    Rule(
        rf"{_AFTER_A_NUMBER}(?:mEq|meq)",
        "unit",
        "milliequivalents, a unit for the amount of a mineral such as potassium",
        "miliequivalentes, una unidad para la cantidad de un mineral como el potasio",
    ),
    Rule(
        rf"{_AFTER_A_NUMBER}c?Gy",
        "unit",
        "a unit of radiation dose; one gray (Gy) is 100 centigray (cGy)",
        "una unidad de dosis de radiación; un gray (Gy) son 100 centigrays (cGy)",
    ),
)
RULES = (*_SCHEDULES, *_EXAMINATION, *_STATISTICS, *_UNITS)


@cache
def _compiled(language: str) -> list[tuple[re.Pattern[str], Rule, str]]:
    """Return the rules that a language has, each with its compiled pattern and its explanation."""
    compiled = []
    for rule in RULES:
        if explanation := {"en": rule.en, "es": rule.es}[language]:
            # A unit may touch its number, as in "120mmHg". Other notation is not part of a date, a code or a decimal.
            opening = r"(?<![^\W\d])(?<!/)" if rule.kind == "unit" else r"(?<![\w/])(?<!\w[.-])"
            compiled.append((re.compile(rf"{opening}(?:{rule.pattern})(?![\w/]|[.,]\d)"), rule, explanation))
    return compiled


def find_notation(text: str, language: str) -> Iterator[Found]:
    """Yield every piece of notation in the text, also those that overlap.

    Of two with the same span, the first is the better.
    """
    for pattern, rule, explanation in _compiled(language):
        for match in pattern.finditer(text):
            start, end = match.span("term" if "term" in pattern.groupindex else 0)
            if not rule.near or re.search(rule.near, text[max(start - _NEAR, 0) : end + _NEAR]):
                yield _found(text, start, end, rule.kind, match.expand(explanation))
    for match in _CONCENTRATION.finditer(text):
        amount = next(names for pattern, names in _AMOUNTS.items() if re.fullmatch(pattern, match[1]))
        volume = next(names for pattern, names in _VOLUMES.items() if re.fullmatch(pattern, match[2]))
        explanations = {
            "en": f"{amount[0]} per {volume[0]}, a measure of how much of a substance is in a liquid",
            "es": f"{amount[1]} por {volume[1]}, una medida de cuánto hay de una sustancia en un líquido",
        }
        yield _found(text, *match.span(), "unit", explanations[language])


def _found(text: str, start: int, end: int, kind: str, explanation: str) -> Found:
    spelling = " ".join(text[start:end].split())
    return Found(start, end, spelling, GlossaryEntry([spelling], kind, explanation))
