"""What the name of a column, a file or a folder suggests about its texts. The word lists are model-written."""

import re
import unicodedata

DOCUMENT_HEADER = re.compile(r"documento?|(?:documento?|doc)[ _.-]?(?:id|name|no|number)|note[ _.-]?id", re.I)
ID_HEADER = re.compile(
    r"(?:sent(?:ence)?|text|row|item|example|sample|pair|seg(?:ment)?|line|[suq])[ _.-]?(?:id|idx|index|no\.?|number|#)"
    r"|id[ _.-](?:frase|oraci[oó]n|sent(?:ence)?)|idx|index|no\.?|#",
    re.I,
)
REFERENCE_HEADER = re.compile(r"(?:references?|refs?)[ _.-]?\d*", re.I)


def _any_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Words that name the originals, from the clearest to the vaguest.
_ORIGINAL_WORDS = (
    _any_of("original originals orig originales"),
    _any_of("source sources src input inputs complex comp norm expert professional fuente complejo compleja"),
    _any_of("text texts sentence sentences abstract paragraph texto frase oracion"),
)
_REFERENCE_WORDS = _any_of(
    "reference references ref refs gold target targets tgt trg dst truth simplifications referencia referencias"
)
_REWRITE_WORDS = _REFERENCE_WORDS | _any_of(
    "out output outputs system sys model llm gpt chatgpt claude llama gemini mistral qwen bart muss nts ours human "
    "baseline prediction pred predictions hyp hypothesis generated generation candidate rewrite rewritten simple simp "
    "simplified simplification lay plain easy friendly shot salida sistema modelo simplificado simplificada facil"
)
_COMMENT_WORDS = _any_of("comment comments remark remarks feedback comentario comentarios observaciones")
_NOTE_WORDS = _any_of("note notes nota notas")
# These name something other than a rewrite, even beside a model's name, as in "gpt4_judge".
_OTHER_TEXT_WORDS = _COMMENT_WORDS | _any_of(
    "prefix instruction instructions message question title titles topic heading header section keyword keywords "
    "entities diagnosis diagnoses dx icd indication complaint impression problem specialty name mrn address url "
    "audience annotation rationale reason reasoning judge critique evaluation label category raw handover "
    "titulo nombre diagnostico especialidad motivo"
)
# These can name either: "prompt" is usually the instruction, but "prompt_2" can hold what that prompt produced.
_VAGUE_WORDS = _NOTE_WORDS | _any_of("prompt context patient paciente term terms explanation summary history")
_SYSTEM_LABEL_WORDS = _any_of(
    "system model llm engine method approach prompt strategy condition variant version run sistema modelo"
)


def _words(name: str) -> set[str]:
    """Return the words of "SourceText", "gpt4_output" or "test.simp.0", in small letters and without accents."""
    plain = unicodedata.normalize("NFKD", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).encode("ascii", "ignore")
    return set(re.findall("[a-z]+", plain.decode().lower()))


def folded(name: str) -> str:
    """Return a name without its letter case, spaces and marks, so that "WorkerId" and "worker_id" are equal."""
    return re.sub(r"[\W_]", "", name.casefold())


def names_id(name: str) -> bool:
    """Return whether a column's name says that it holds an ID for each row."""
    return name.upper() == "ID" or bool(ID_HEADER.fullmatch(name))


def original_rank(name: str) -> int | None:
    """Return how clearly a name says "original", 0 being the clearest, or None if it doesn't."""
    words = _words(name)
    if words & (_REWRITE_WORDS | _COMMENT_WORDS) and not name.lower().endswith((".orig", ".src", ".norm")):
        return None
    return next((rank for rank, listed in enumerate(_ORIGINAL_WORDS) if words & listed), None)


def names_original(name: str) -> bool:
    """Return whether the name of a file or a folder says that it holds the originals."""
    return original_rank(name) in (0, 1)


def names_reference(name: str) -> bool:
    """Return whether a name says "reference".

    ASSET and TurkCorpus only number theirs, as in "asset.test.simp.0" and "test.8turkers.tok.turk.0".
    """
    return bool(_words(name) & _REFERENCE_WORDS or re.search(r"\.(?:simp|turk)\.\d+\Z", name, re.I))


def names_rewrites(name: str) -> bool:
    """Return whether a name suggests a reference or a system's outputs."""
    return bool(_words(name) & _REWRITE_WORDS) and not names_other_text(name)


def names_comments(name: str) -> bool:
    """Return whether a name is just "Comments", "Notes" or the like."""
    words = _words(name)
    return bool(words) and words <= _COMMENT_WORDS | _NOTE_WORDS


def names_other_text(name: str) -> bool:
    """Return whether a name suggests text that is no rewrite, such as a title, a diagnosis or a comment."""
    return bool(_words(name) & _OTHER_TEXT_WORDS)


def is_vague(name: str) -> bool:
    """Return whether a name, such as "prompt" or "summary", could stand over rewrites or over other text."""
    return bool(_words(name) & _VAGUE_WORDS) and not names_rewrites(name)


def names_system_label(name: str) -> bool:
    """Return whether a column of labels with this name could say which system wrote each row."""
    return bool(_words(name) & _SYSTEM_LABEL_WORDS)


def reads_like_a_header(cell: str) -> bool:
    """Return whether a cell has a word that names a column of texts, and that clinical sentences seldom have."""
    telling = _ORIGINAL_WORDS[0] | _ORIGINAL_WORDS[2] | _any_of("simplified simplification rewrite output reference")
    return bool(_words(cell) & telling)
