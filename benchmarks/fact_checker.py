"""Count facts that an output loses. On purpose it shares no code or word list with `simplifier.facts`.

Drug names come from the drug-named-entity-recognition package.
"""

import re
from collections import Counter

from drug_named_entity_recognition import find_drugs

_KEPT_AS_WRITTEN = {
    "number": r"\d+(?:[./:]\d+)*|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|half|dozen)\b",
    "unit": r"%|(?<![a-z])(?:[mk]c?g|[md]l|cc|[mc]m|mmhg|meq"
    r"|(?<=\d )units?|lbs?|pounds?|ounces?|inch(?:es)?|grams?|liters?)\b",
    "side": r"\b(?:left|right)\b",
}
# The package lists these among its names, but they are classes of drug, which the lexicon is meant to explain.
_CLASSES = {"analgesics", "local anesthetic", "nsaid"}
_NEGATION = r"\b(?:no|not|non|never|none|nor|neither|without|negative|den(?:y|ies|ied|ying))\b|n't"


def lost_facts(original: str, output: str) -> list[str]:
    before, after = original.lower(), output.lower()
    lost = [
        f"{kind} {each}"
        for kind, pattern in _KEPT_AS_WRITTEN.items()
        for each in Counter(re.findall(pattern, before)) - Counter(re.findall(pattern, after))
    ]
    if len(re.findall(_NEGATION, after)) < len(re.findall(_NEGATION, before)):
        lost.append("negation")
    return lost + [f"drug {name}" for name in _drugs(before) if name not in after]


def _drugs(text: str) -> set[str]:
    words = re.findall(r"[\w-]+", text)
    return {" ".join(words[start:end]) for _, start, end in find_drugs(words)} - _CLASSES
