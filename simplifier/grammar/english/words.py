"""English word classes, as far as a dictionary tells them without a parser."""

from functools import lru_cache

from lemminflect import getAllLemmas

from simplifier.tokens import word_set

DETERMINERS = word_set("a an the this that these those his her its their my our your no any some each every another 's")
PREPOSITIONS = word_set(
    "of in on at to from with without for by into onto over under around near about after before during through "
    "throughout between behind below above beneath beside along across within inside outside against toward towards "
    "upon via per since until as like than despite off out up down past among"
)
CONJUNCTIONS = word_set("and or nor but , / &")
BE = word_set("is are was were be been being am")
LINKING_VERBS = BE | word_set(
    "appears appear appeared remains remain remained became become becomes seems seemed looks"
)
HAVE = word_set("has have had having")
MODALS = word_set("will would can could may might shall should must do does did to not cannot please")
SUBJECTS = word_set("i he she it we they you who which")
SIDES = ("left", "right")
OWNERS = ("his", "her", "their", "my", "your", "'s")
OBJECTS = word_set("it them him her me us you")
_ADVERBS = word_set(
    "also then now today yesterday tonight again still here there once twice very too well so however when while where "
    "because if although though whether both either neither only just never always often already first last next prior "
    "due secondary status versus etc daily ago"
)
FUNCTION_WORDS = (
    DETERMINERS | PREPOSITIONS | CONJUNCTIONS | LINKING_VERBS | HAVE | MODALS | SUBJECTS | OBJECTS | _ADVERBS
)
UNCOUNTABLE = word_set(
    "death damage fluid blood urine trouble bleeding scarring bruising redness itching vomiting fainting numbness "
    "dizziness breathing testing walking shortness sweating pus air tissue weakness stiffness skin bone spread shaking"
)
_GRADING = word_set(
    "refractory chronic normal abnormal total partial minimal occasional additional initial general typical "
    "usual similar regular irregular bilateral unilateral primary symptomatic essential residual "
    "potential ear removal hospital"
)
# These need an article even where the term that they replace has none: "has tachycardia", "has a fast heart rate".
NEED_AN_ARTICLE = word_set(
    "rate heartbeat rhythm nose count level pulse attack clot lens feeling sensation lung test exam scan spot hole "
    "collection tube curve bulge lump stroke mini-stroke accident tracing ultrasound x-ray area sac study stay "
    "reaction change recheck start return"
)
PAIRED_PARTS = word_set(
    "kidney lung shin eye eyelid ear eardrum nostril cheek breast shoulder arm armpit forearm elbow wrist hand "
    "thumb hip groin thigh leg knee kneecap calf ankle foot heel ovary testicle tonsil collarbone neck chest"
)
# In notes these follow a noun as its verb or state, although a dictionary also lists them as nouns.
_NOT_HEADS = word_set(
    "shows show measures measure present presents positive negative normal clear states reports feels continues "
    "remains persists lasts using including following involving showing measuring consistent suggestive right left "
    "one two three four five six seven eight nine ten several many other such x times days weeks months years done "
    "unknown beginning doing palpable"
)


@lru_cache(maxsize=50_000)
def classes(word: str) -> frozenset[str]:
    """Return which of NOUN, VERB, ADJ and ADV a word can be. A word that the dictionary lacks has none."""
    return frozenset(getAllLemmas(word))


def is_adverb(word: str) -> bool:
    return word in _ADVERBS or word == "not" or (word.endswith("ly") and classes(word) <= {"ADV", "ADJ"})


def is_content(word: str) -> bool:
    """Return whether a word could be part of a noun phrase: a noun or an adjective, and not plainly a verb."""
    if not word[:1].isalpha() or word in FUNCTION_WORDS or word in _NOT_HEADS or is_adverb(word):
        return False
    return (not word.endswith("ed") and classes(word) != {"VERB"}) or word in ("bed", "bleed", "speed")


def is_noun(word: str) -> bool:
    if not is_content(word):
        return False
    return "NOUN" in classes(word) if classes(word) else not word.endswith(("al", "ic", "ous", "ar", "ive", "ary"))


def is_relational(word: str) -> bool:
    """Return whether a word is an adjective that says where or of what ("distal", "pleural"), and not how much."""
    if word in ("upper", "lower", "middle", "inner", "outer", "anterior", "posterior", "superior", "inferior"):
        return True
    return word.endswith(("al", "ic", "ar", "ary", "eous")) and "VERB" not in classes(word) and word not in _GRADING


def is_paired_plural(word: str) -> bool:
    """Return whether a word is the plural of a part that the body has two of, such as "knees"."""
    return word in ("feet", "calves", "ovaries") or (word.endswith("s") and word[:-1] in PAIRED_PARTS)


def is_plural(word: str) -> bool:
    if lemmas := getAllLemmas(word, "NOUN").get("NOUN"):
        return word not in lemmas or (word.endswith("s") and word[:-1] in lemmas)
    return word.endswith("s") and not word.endswith(("ss", "us", "is"))
