"""A small glossary, and texts that are made of its terms."""

from hypothesis import strategies as st

from simplifier import Simplifier
from simplifier.explanations.glossary import Glossary, GlossaryEntry

TERMS = {
    "en": "biopsy, placebo, stat, stenosis, abscess, beta blocker, noninvasive, ejection fraction, fraction, "
    "carcinoma, syncope, lupus, Foley, Ensure, Tylenol, ALL, PET, MRI, AST, ALT, BP, Mg, "
    "vitamin D, Sjögren syndrome, pylori, dialysis",
    "es": "biopsia, ecografía abdominal, infección, SAL, TAC",
}


def build(language="en", **settings):
    """Return a simplifier with a small glossary, and no lexicon unless one is asked for."""
    simplifier = Simplifier(alpha=0, language=language, **{"vocabularies": []} | settings)
    entries = [GlossaryEntry([term], "other", f"about {term}") for term in TERMS[language].split(", ")]
    simplifier.explainer.glossary = Glossary(entries, language)
    return simplifier


WORDS = [
    *TERMS["en"].split(", "),
    "dyspnea",
    "edema",
    "an",
    "non",
    "q6h",
    "2+",
    "e\u0301",
    "İ",
    "(BP)",
    "bone pain",
    "",
]
JOINTS = [" ", " ", "\n", "\r\n", "-", "-\n", "/", ". ", ", ", "'s "]
TEXTS = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(JOINTS)).map("".join), max_size=12).map("".join)
