import re
from collections import Counter

import pytest

from simplifier import Simplifier
from simplifier.tokens import term_key
from simplifier.vocabulary import lexicon

PARTS_OF_SPEECH = {
    "en": "noun|mass|plural|verb|adjective|modifier|predicate|after|adverb|phrase|keep",
    "es": "(noun|mass|plural) [mf]|adjective|adverb|phrase|keep",
}


@pytest.mark.parametrize(
    "path", sorted(lexicon.FOLDER.glob("*/*.tsv")), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_each_file_is_marked_sorted_and_well_formed(path):
    mark, header, *lines = path.read_text("utf-8").splitlines()
    assert (mark, header) == ("# Model-written and not clinically validated.", "term\tpos\tplain")
    rows = [[*line.split("\t"), ""] for line in lines]
    assert [row[0].casefold() for row in rows] == sorted(row[0].casefold() for row in rows)
    for term, pos, plain, *_ in rows:
        assert re.fullmatch(PARTS_OF_SPEECH[path.parent.name], pos), term
        assert bool(plain) != (pos == "keep"), term
        if " " in pos:
            assert all(re.search(r" \((m|f|mp|fp)\)$", label) for label in plain.split("|")), term


@pytest.mark.parametrize(("language", "least"), [("en", 6000), ("es", 1500)])
def test_there_are_enough_entries_and_none_twice(language, least):
    entries = lexicon.written_entries(language)
    keys = Counter(entry.term if entry.is_cased else term_key(entry.term) for entry in entries)
    assert [key for key, count in keys.items() if count > 1] == []
    assert sum(bool(entry.labels) for entry in entries) >= least


@pytest.mark.parametrize("language", ["en", "es"])
def test_senses_belong_to_a_term_with_labels_and_say_when_those_are_right_and_when_not(language):
    replaceable = {entry.term for entry in lexicon.written_entries(language) if entry.labels}
    for term, senses in lexicon.written_senses(language).items():
        assert term in replaceable
        assert {sense.replace for sense in senses} == {True, False}, term
        assert all(sense.wording and sense.cues for sense in senses), term


def test_the_defaults_use_the_lexicon_and_hpo_and_spare_what_the_paper_broke():
    simplifier = Simplifier()
    assert simplifier.simplify("She denies dyspnea.").simplified == "She reports no shortness of breath."
    assert simplifier.simplify("Left pretibial edema.").simplified == "Swelling over the left shin."
    assert simplifier.simplify("Fatigue and rectal bleeding.").simplified.lower().count("bleeding") == 1
    assert [each.source for each in simplifier.simplify("The baby has brachydactyly syndrome.").replacements] == ["HPO"]
    assert Simplifier(language="es").simplify("Refiere cefalea.").simplified.endswith("dolor de cabeza.")


@pytest.mark.parametrize(
    ("language", "text"),
    [("es", "Vigilar hipo- o hipertiroidismo."), ("en", "SHE STARTED TO SOB."), ("en", "It is apical periodontitis.")],
)
def test_a_shared_ending_an_everyday_word_and_a_longer_term_stay(language, text):
    assert Simplifier(language=language, alpha=0).simplify(text).replacements == []
