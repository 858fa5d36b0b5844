"""Signs that an English term of the glossary has another sense in its sentence. Model-written.

A sign only withholds an explanation, so a false alarm costs little. A fixed phrase that deserves its own explanation,
such as "lupus pernio", belongs in the glossary instead.
"""

import re
from functools import cache

_HERE = "\0"
_BRAIN = (
    r"brain|cerebr|crani|thalam|choroid|hydroceph|midline shift|effac|periventric|ventriculostomy|\bCSF\b|\bhorn\b"
    r"|(?:lateral|third|fourth) ventric|caudate|callos|(?:frontal|temporal|parietal|occipital) lobe"
)
_MONEY_OR_LAW = r"\b(?:fees?|tax|taxes|debts?|loans?|police|customs|court|laws?|legislat\w+|prison)\b"

# Each key has spellings as the glossary lists them. Its pattern is sought in the words around the term, in any case,
# and "@" stands for the term itself.
SIGNS = {
    # Another medical or scientific sense.
    "left ventricle|right ventricle|atrium|atria": _BRAIN,
    "median": r"@,? (?:and |or )?(?:ulnar|radial|motor|sensory|distribution|neuropath|sternotom|lobe|arcuate|cubital"
    r"|raphe|eminence|bar\b|strip)|(?:ulnar|radial),? (?:and |or )?@|\b(?:highway|road|car|vehicle)\b",
    "CT": r"chlamydia|gonorrh|\bswab|\bNAAT\b|@ ?/ ?(?:NG|GC)|(?:NG|GC) ?/ ?@|genotype|allele|PCR\b.*@ value"
    r"|@ surg|@,? \d{5}\b",
    "PSA": r"pseudoaneurysm|(?:femoral|radial|brachial|splenic|hepatic) artery|thrombin|psoria|cost-effective",
    "ANA": r"\bnurses\b",
    "ALT": r"\bflaps?\b|telomer|trabeculoplast",
    "AST": r"susceptib|antibiogram",
    "CBT": r"cord blood|body temperature",
    "CNS": r"coagulase|staphylococc|nurse specialist",
    "CPR": r"pregnancy rate|cerebroplacental|prediction rule",
    "ESR": r"spin resonance|estrogen receptor",
    "NPV": r"net present|\bcosts?\b",
    "RCT": r"root canal|endodont|rotator cuff|\b(?:tooth|molar)\b",
    "Tylenol": r"@ [34](?:[,;]|\.?\Z| (?:and|for|as|q|p\.?r\.?n))",
    "URI": r"\b(?:URL|web|http)",
    "acute": r"@[ -]angle(?![ -]closure)|@ (?:margin|accent|sense|awareness|hearing)",
    "posterior": r"@ (?:probabilit|distribution|odds|means?\b|estimate|densit)|bayes",
    "benign": r"(?:abdomen|exam|examination)(?: is| was|:)? @|@ (?:abdomen|exam)",
    "cervical": r"\b(?:tooth|teeth|dental|enamel|dentin)",
    "coronary": r"@ ligament",
    "graft": r"corruption",
    "influenza": r"(?:\bH\.?|ha?emophilus) ?@",
    "ion": r"@ (?:robot|system|torrent)",
    "lateral": r"@[ -](?:flow|thinking|gene transfer)",
    "lupus": r"\bcanis @",
    "malignant": r"@ (?:external )?otitis",
    "plasma": r"\b(?:argon|cold|atmospheric|coupled|gas|oxygen) @|@ (?:jet|spray|etch|screen|torch|blade)",
    "progression": r"wave @|@ of (?:the )?R.waves?",
    "septic": r"@ (?:tank|system)",
    "serum": r"\b(?:face|facial|skin|hair|eyelash|anti-aging) @",
    # An everyday sense.
    "abolished": rf"{_MONEY_OR_LAW}|slavery",
    "aura": r"@ of (?:mystery|calm|authority|confidence)",
    "colon": r"\b(?:comma|semicolon|punctuation|hyphen|typo|syntax|character)s?\b|(?:missing|extra|stray) @",
    "duct": r"@ tape|\b(?:air|heating|ventilation) @",
    "enamel": r"@ paint|\bnail @",
    "fluorescent": r"@ (?:lights|lighting|lamp|bulb|tube)",
    "immunity": r"\b(?:legal|diplomatic|sovereign) @|@ from (?:prosecution|liability)",
    "infusion": r"\b(?:herbal|tea|leaf|cash) @|@ of (?:funds|cash|money|capital)",
    "invasive": r"@ (?:\w+ )?(?:species|plants?|weeds?|mosquito)",
    "knockout": r"\b(?:boxer|boxing|punch|bout|fight)",
    "murmur": r"@ of (?:agreement|approval|assent|dissent|protest|voices|conversation)",
    "palate": r"\b(?:refined|discerning|sophisticated) @",
    "progressive": r"@ (?:lens|glasses|spectacle|addition|tax|polic|politic|care unit)",
    "remission|seizure": _MONEY_OR_LAW,
    "seizure": r"@ of (?:\w+ )?(?:counterfeit|illegal|illicit|assets|property|goods|drugs|power)|\bcounterfeit",
    "shingles": r"\broof",
    "solvent": r"\b(?:financially|remains?|remained) @",
    "stigma": r"\b(?:pollen|saffron|flower)",
    "stimulus": r"\b(?:economic|fiscal) @|@ (?:check|payment|package)",
    "topical": r"@ (?:issue|question|debate|subject|review|interest|area)",
    "transporter": r"\b(?:hospital|patient) @",
}


def has_another_sense(spelling: str, before: str, after: str) -> bool:
    """Return whether the words `before` and `after` a term show that it does not mean what the glossary says."""
    return any(sign.search(f"{before}{_HERE}{after}") for sign in _signs_by_spelling().get(spelling, ()))


@cache
def _signs_by_spelling() -> dict[str, list[re.Pattern[str]]]:
    signs: dict[str, list[re.Pattern[str]]] = {}
    for spellings, pattern in SIGNS.items():
        for spelling in spellings.split("|"):
            signs.setdefault(spelling, []).append(re.compile(pattern.replace("@", _HERE), re.IGNORECASE))
    return signs
