"""The method, on a vocabulary of its own, so that correcting the lexicon breaks nothing here."""

import math
import textwrap
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier import Simplifier, edits, tuning
from simplifier.baselines import make_rewriter
from simplifier.config import Config
from simplifier.facts import fact_changes
from simplifier.frequency import word_frequency_score
from simplifier.ranking import Choice, Ranker
from simplifier.vocabulary import lexicon

ROWS = {
    "en": """myocardial infarction;noun;heart attack
        edema;mass;swelling
        pulmonary edema;mass;fluid in the lungs
        erythema;mass;redness
        ecchymosis;noun;bruise
        thrombus;noun;blood clot
        neoplasm;noun;unusual growth
        nephrectomy;noun;removal of the kidney
        foraminal stenosis;mass;narrowing of the opening
        neuropathy;noun;nerve damage
        hepatitis;mass;liver disease
        patella;noun;knee bone
        cephalgia;mass;cranial pain
        cranial pain;mass;head pain
        tachycardia;mass;fast heart rate
        q.6h;adverb;every 6 hours
        denies;modifier;reports no
        status post;phrase;after
        hip fracture;noun;broken hip
        was hypotensive;phrase;had low blood pressure
        exertional;after;with activity
        etoh;mass;alcohol
        esophagitis;mass;inflammation of the food pipe
        lower extremities;plural;legs
        intubated;predicate;on a breathing tube
        renal;modifier;kidney
        nontender;predicate;not tender
        pretibial;after;over the shin
        excise;verb;cut out
        visualize;verb;see
        discharge;mass;fluid
        BP;mass;blood pressure
        MI;noun;heart attack
        eclampsia;mass;seizures in pregnancy
        extremities;plural;arms and legs
        ventricular tachycardia;keep
        was negative for;phrase;showed no
        is status post;phrase;has had
        bilateral;after;on both sides
        ultimately;adverb;in the end
        dilated;adjective;widened
        colonic;modifier;colon
        colitis;mass;colon inflammation
        adenocarcinoma;noun;gland-type cancer
        SOB;mass;shortness of breath
        b.i.d.;adverb;twice a day
        anticoagulant;noun;blood thinner
        lupus anticoagulant;keep
        left hemiparesis;mass;weakness
        afebrile;adjective;well
        infiltrate;noun;hazy patch
        febrile;predicate;running a fever
        presents with;phrase;comes in with
        negative for;phrase;no
        discontinue;verb;stop
        administer;verb;give
        intramuscular;after;in the muscle
        in vivo;adverb;in the living body
        vascular;modifier;blood vessel
        cardiomyopathy;mass;heart muscle disease""",
    "es": """cefalea;noun f;dolor de cabeza (m)
        tumefacción;noun f;hinchazón (f)
        osteomielitis;mass f;infección del hueso (f)
        analgésico;noun m;medicamento para el dolor (m)
        artralgia;noun f;dolor de articulaciones (m)
        HTA;mass f;presión arterial alta (f)
        emesis;mass f;vómitos (mp)
        pirosis;mass f;agua ácida (f)
        eritematoso;adjective;rojo
        hepático;adjective;del hígado""",
}
SENSES = """term;sense;replace;cues
discharge;leaking fluid;yes;nasal|wound|yellow
discharge;release from the hospital;no;ready|home|summary
BP;blood pressure;yes;pulse|cuff
BP;bodily pain;no;questionnaire"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vocabulary") / "lexicon"
    (folder.with_name("senses") / "en").mkdir(parents=True)
    (folder.with_name("senses") / "en" / "all.tsv").write_text(SENSES.replace(";", "\t"), "utf-8")
    layers = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lexicon, "FOLDER", folder)
        for language, rows in ROWS.items():
            (folder / language).mkdir(parents=True)
            lines = ["term;pos;plain", *map(str.strip, rows.splitlines())]
            (folder / language / "all.tsv").write_text("\n".join(lines).replace(";", "\t"), "utf-8")
            layers[language] = lexicon.load_lexicon(language)

    def simplifier(**settings):
        made = Simplifier(**{"alpha": 0, "vocabularies": []} | settings)
        made.vocabulary.layers = [*made.vocabulary.layers, layers[made.config.language]]
        return made

    return simplifier


@pytest.mark.parametrize(
    ("text", "simplified"),
    [
        ("Two myocardial infarctions and three thrombi.", "Two heart attacks and three blood clots."),
        ("An ecchymosis and a neoplasm.", "A bruise and an unusual growth."),
        ("Edema.\r\n\r\n  - MILD EDEMA\t(new)", "Swelling.\r\n\r\n  - MILD SWELLING\t(new)"),
        ("SOB at rest, and at night also SOB.", "Shortness of breath at rest, and at night also shortness of breath."),
        ("She has tachycardia.", "She has a fast heart rate."),
        ("Give it q.6h. with food.", "Give it every 6 hours with food."),
        ("He denies cough or pain.", "He reports no cough or pain."),
        ("A right hip fracture, two days status post a fall.", "A broken right hip, two days after a fall."),
        ("Take it b.i.d. She agrees.", "Take it twice a day. She agrees."),
        ("No edema on exam today: legs are fine.", "No swelling on exam today: legs are fine."),
        ("HE HAD A BIT OF SOB IN MAY.", "HE HAD A BIT OF SHORTNESS OF BREATH IN MAY."),
        ("Heavy ETOH use.", "Heavy alcohol use."),
        ("No pulmonary\u00a0edema .", "No fluid in the lungs ."),
        ("There is 1+ pretibial edema.", "There is 1+ swelling over the shin."),
        ("Left pretibial edema is new.", "Swelling over the left shin is new."),
        ("She had a right nephrectomy.", "She had removal of the right kidney."),
        ("The nephrectomy scar has healed.", "The kidney removal scar has healed."),
        ("Distal esophagitis.", "Distal food pipe inflammation."),
        ("Pain in the bilateral knees.", "Pain in both knees."),
        ("The swab was negative for strep.", "The swab showed no strep."),
        ("He is status post knee surgery.", "He has had knee surgery."),
        ("Ultimately, it healed.", "In the end, it healed."),
        ("We visualized it. It was then visualized.", "We saw it. It was then seen."),
        ("The mass was excised.", "The mass was cut out."),
        ("Her renal function is fine.", "Her kidney function is fine."),
        ("The belly is soft and nontender.", "The belly is soft and not tender."),
        ("Clear nasal discharge.", "Clear nasal fluid."),
        ("Take 5 mg b.i.d.", "Take 5 mg twice a day."),
        ("EDEMA: no edema.", "EDEMA: no swelling."),
        ("Negative for tachycardia.", "No fast heart rate."),
        ("The boy presents with a cough.", "The boy comes in with a cough."),
        ("A 40-year-old welder presents with a cough.", "A 40-year-old welder comes in with a cough."),
        ("Discontinue the cream.", "Stop the cream."),
        ("Heart failure and cardiomyopathy.", "Heart failure and heart muscle disease."),
        ("Main Topic: Epidural Edema", "Main Topic: Epidural Swelling"),
        ("There is nonspecific edema.", "There is nonspecific swelling."),
        ("The film shows an infiltrate.", "The film shows a hazy patch."),
        ("İİ 😀 edema", "İİ 😀 swelling"),
    ],
)
def test_replacements_fit_their_sentence(build, text, simplified):
    assert build().simplify(text).simplified == simplified


@pytest.mark.parametrize(
    "text",
    [
        "He is ready for discharge.",
        "She began to sob.",
        "The cause is renal.",
        "A nontender, mobile mass.",
        "Pretibial pain and itching.",
        "Central and foraminal stenosis.",
        "She has a neuropathy.",
        "History of hepatitis C.",
        "We excised it.",
        "We intubated him.",
        "Positive for S. thrombi.",
        "Give it b.i.d. Monday to Friday.",
        "No central, lateral, or foraminal stenosis.",
        "A large, 2 cm neuropathy.",
        "PRETIBIAL FINDINGS",
        "HER DAUGHTER EDEMA CAME.",
        "It is non renal disease.",
        "See https://example.org/edema",
        "Wound is dry, ready for discharge.",
        "He denies cough and pain.",
        "Hernia status post repair.",
        "No exertional activity.",
        "He was hypotensive but alert.",
        "Left esophagitis.",
        "Right upper and left lower extremities.",
        "Trouble breathing (SOB).",
        "Dr. Patella and Ms. Ann Edema met at Mercy Renal Center.",
        "She has a lupus anticoagulant.",
        "She has left hemiparesis.",
        "A myocardial infarction (heart attack).",
        "Some pulmonary\nedema.",
        "The swab was negative for three more days.",
        "The swab was negative for 72h.",
        "The swab was negative for flu but positive for strep.",
        "She was negative for strep.",
        "He is status post crash.",
        "She was ultimately referred.",
        "The pupil is 6 mm dilated.",
        "Two colonic benign polyps.",
        "It is collagenous colitis.",
        "She has pretibial segmental pain.",
        "She has renal salt loss syndrome.",
        "It is a Clostridium colitis.",
        "There is adenocarcinoma in situ.",
        "A swelling that is known as edema.",
        "This is referred to as edema.",
        "Edema, also called dropsy, is common.",
        "Cancer cells can infiltrate the skin.",
        "We chose to infiltrate the wound.",
        "Measles presents with a rash.",
        "No brady- or tachycardia.",
        "He died of toxic colitis.",
        "He became febrile.",
        "The intramuscular group did better.",
        "It worked in in vivo tests.",
        "It is a highly vascular growth.",
        "Rashes arose in children administered the drug.",
        "Non-edema, see notes/edema.txt or edema@example.org.",
        "",
        "患者没有水肿。",
    ],
)
def test_in_doubt_the_text_is_left(build, text):
    assert build().simplify(text).simplified == text


@pytest.mark.parametrize(
    ("text", "simplified"),
    [
        ("Mejoría de la cefalea.", "Mejoría del dolor de cabeza."),
        ("Refiere una cefalea intensa.", "Refiere un dolor intenso de cabeza."),
        ("Las cefaleas.", "Los dolores de cabeza."),
        ("Fiebre y tumefacción.", "Fiebre e hinchazón."),
        ("Por la pirosis.", "Por el agua ácida."),
        ("Con lesiones eritematosas.", "Con lesiones rojas."),
        ("Mala función hepática.", "Mala función del hígado."),
        ("La cefalea fue tratada.", "La cefalea fue tratada."),
        ("Una osteomielitis crónica.", "Una infección crónica del hueso."),
        ("Osteomielitis maxilar.", "Osteomielitis maxilar."),
        ("Las osteomielitis.", "Las osteomielitis."),
        ("Efectos analgésicos.", "Efectos analgésicos."),
        ("Función hepática o renal.", "Función hepática o renal."),
        ("Hiper/tumefacción.", "Hiper/tumefacción."),
        ("Osteomielitis de Garré.", "Osteomielitis de Garré."),
        ("Son hepáticos.", "Son hepáticos."),
        ("La cefalea mejoró.", "El dolor de cabeza mejoró."),
        ("Con artralgias, simétricas.", "Con artralgias, simétricas."),
        ("Con cefalea y tos intensas.", "Con cefalea y tos intensas."),
        ("Con HTA portal.", "Con HTA portal."),
        ("Con cefalea debida a la tos.", "Con cefalea debida a la tos."),
        ("La emesis cedió.", "La emesis cedió."),
    ],
)
def test_spanish_agreement(build, text, simplified):
    assert build(language="es").simplify(text).simplified == simplified


@pytest.mark.parametrize("alpha", [0, 0.4])
@pytest.mark.parametrize(
    ("text", "is_replaced"),
    [
        ("There is yellow discharge.", True),
        ("The wound is ready for discharge.", False),
        ("Discharge is planned.", False),
        ("The wound is yellow.\nThe nasal wound is dry.\nDischarge is planned.", False),
    ],
)
def test_a_sense_needs_clear_evidence_from_its_own_line(build, alpha, text, is_replaced):
    assert bool(build(alpha=alpha).simplify(text).replacements) == is_replaced


def test_the_model_settles_a_sense_that_has_no_cue(build):
    with_model, without = build(alpha=0.4), build()
    raised, sore = "The nurse measured a systolic BP of 180.", "Morphine eased the aching and BP in her sore limbs."
    assert "blood pressure" in with_model.simplify(raised).simplified
    assert not with_model.simplify(sore).replacements
    assert not without.simplify(raised).replacements


def test_what_a_text_defines_holds_for_all_of_it(build):
    later = "\nNothing new." * 400 + "\nThe cuff BP and the MI were noted."
    assert build().simplify(later).simplified.endswith("The cuff blood pressure and the heart attack were noted.")
    assert not build().simplify("We rated back pain (BP) and mitral insufficiency (MI)." + later).replacements
    assert not build().simplify(later, defined={"BP": "back pain", "MI": "motor index"}).replacements
    assert "the heart attack were" in build().simplify("An old myocardial infarction (MI)." + later).simplified


def test_a_definition_on_another_line_is_no_reason_to_replace(build):
    assert not build().simplify("We took the blood pressure (BP).\nThe questionnaire rates BP.").replacements


@pytest.mark.parametrize(
    "text",
    [
        "Numbness in both lower\nextremities.",
        "Numbness in both lower  \r\n   extremities.",
        "She had pre-\neclampsia.",
        "Runs of ventricular\ntachycardia.",
        "RUNS OF VENTRICULAR\nTACHYCARDIA.",
        "Runs of Ventricular\nTachycardia",
        "He saw Dr.\nPatella.",
        "The swab was negative for\n5 days.",
    ],
)
def test_a_line_break_does_not_set_half_of_a_phrase_free(build, text):
    assert build().simplify(text).simplified == text


@pytest.mark.parametrize(
    "lines",
    [
        ["She had a nephrectomy", "Her legs show edema", "SOB at night", "Pretibial edema"],
        ["nephrectomy", "erythema of the whole left lower leg", "esophagitis", "edema"],
        ["- old nephrectomy", "- scar"],
    ],
)
def test_lines_without_stops_are_not_thereby_one_sentence(build, lines):
    simplifier = build()
    alone = [simplifier.simplify(line).simplified for line in lines]
    assert simplifier.simplify("\n".join(lines)).simplified.split("\n") == alone


NOTE = (
    "Dr. Patella saw her for SOB and left pretibial edema. She had a right nephrectomy, and the nephrectomy scar is "
    "nontender. She denies cough and pain in the lower extremities. The swab was negative for 5 days. There is no "
    "pulmonary edema or ventricular tachycardia, and her renal function is fine after an MI in May."
)


def test_wrapped_text_gets_the_same_replacements_or_fewer(build):
    simplifier = build()

    def made(text):
        return {(each.start, each.end, each.replacement) for each in simplifier.simplify(text).replacements}

    whole = made(NOTE)
    by_width = [textwrap.fill(NOTE, width, break_long_words=False) for width in range(15, 100, 3)]
    one_break = [f"{NOTE[:place]}\n{NOTE[place + 1 :]}" for place, letter in enumerate(NOTE) if letter == " "]
    for wrapped in (*by_width, *one_break):
        assert made(wrapped) <= whole, wrapped
    assert len(made(textwrap.fill(NOTE, 72))) >= len(whole) - 2 > 0


def test_decomposed_accents_are_matched_with_their_own_offsets(build):
    text = unicodedata.normalize("NFD", "Aquí hay tumefacción y mala función hepática.")
    result = build(language="es").simplify(text)
    assert unicodedata.normalize("NFC", result.simplified) == "Aquí hay hinchazón y mala función del hígado."
    assert [text[each.start : each.end] for each in result.replacements] == [text.split()[2], text.split()[-1][:-1]]


def test_rounds_go_on_until_nothing_changes_or_the_cap(build):
    (edit,) = build().simplify("Bad cephalgia.").replacements
    assert (edit.start, edit.end, edit.term, edit.replacement) == (4, 13, "cephalgia", "head pain")
    assert build(max_rounds=1).simplify("Bad cephalgia.").simplified == "Bad cranial pain."


def test_the_term_can_stay_beside_its_lay_form(build):
    result = build(keep_term=True).simplify("An ecchymosis after a myocardial infarction.")
    assert result.simplified == "A bruise (ecchymosis) after a heart attack (myocardial infarction)."


WORDS = ["a", "An", "left", "pretibial", "edema", "cephalgia", "neoplasm", "SOB", "b.i.d.", "no", "5", "and", "was"]


@given(st.lists(st.tuples(st.sampled_from(WORDS) | st.text(max_size=3), st.sampled_from([" ", " ", ". ", "\n", ", "]))))
def test_text_outside_the_replacements_stays_and_so_do_line_breaks(build, pieces):
    text = "".join(word + gap for word, gap in pieces)
    result = build().simplify(text)

    offsets = [offset for each in result.replacements for offset in (each.start, each.end)]
    assert offsets == sorted(offsets)
    assert all(text[each.start : each.end] == each.term != each.replacement for each in result.replacements)
    assert edits.apply(text, result.replacements) == result.simplified
    assert result.simplified.count("\n") == text.count("\n")


def test_the_papers_example_ties_on_frequency_and_the_model_picks_the_plural(build):
    text = "Patient had multiple myocardial infarctions"
    wf = {label: word_frequency_score(label, "en") for label in (text[21:], "heart attack", "heart attacks")}
    assert wf[text[21:]] < -14 < wf["heart attacks"] <= wf["heart attack"]

    ((best, second, ruled_out),) = Ranker(build(alpha=0.6).model).rank(
        [Choice(text + ".", 21, len(text), wf | {"heart attack": wf["heart attacks"]})], 0.1
    )
    assert (best.text, second.text, ruled_out.lm) == ("heart attacks", "heart attack", None)
    assert math.isclose(best.score, 0.1 * best.lm + 0.9 * best.wf)


def test_explaining_scores_every_candidate_and_changes_no_choice(build):
    simplifier, text = build(alpha=0.6), "She has had edema and erythema of both legs since she came home last week."
    plain, explained = simplifier.simplify(text), simplifier.simplify(text, explain=True)
    assert plain.simplified == explained.simplified != text
    assert all(each.lm < 0 for edit in explained.replacements for each in edit.candidates)


def test_a_sentence_longer_than_the_models_context_loses_nothing(build):
    text = "😀" * 900 + " edema " + "and so on " * 900
    assert build(alpha=1).simplify(text).simplified in (text, text.replace("edema", "swelling"))


def test_tuning_scores_no_sentence_twice_and_matches_a_plain_run(build):
    simplifier, asked = build(alpha=1), []
    model = simplifier.model

    class Recording:
        def mean_log_probs(self, sentences):
            asked.extend(sentences)
            return model.mean_log_probs(sentences)

    simplifier.model = Recording()
    original, reference = (
        "She has mild edema and bad cephalgia today.",
        "She has mild swelling and bad head pain today.",
    )
    tuned = tuning.curve(tuning.total([tuning.grid_counts(simplifier, original, [reference])]))

    assert len(asked) == len(set(asked)) > 0
    assert [point["alpha"] for point in tuned["curve"]][16:21] == [0.8, 0.85, 0.9, 0.91, 0.92]
    assert build(alpha=tuned["alpha"]).simplify(original).simplified == reference


def test_own_terms_outrank_the_lexicon_and_a_block_covers_the_plural():
    text = "Dyspnea, contusions and a contusion."
    assert "contusion" not in Simplifier(alpha=0).simplify(text).simplified
    own = Simplifier(alpha=0, terms=[("dyspnea", "puffing")], blocked=["Contusion"])
    assert own.simplify(text).simplified == "Puffing, contusions and a contusion."


def test_own_terms_work_however_a_spreadsheet_capitalised_them():
    terms = {"Heart Block": "Slow Signal", "Lasix": "water pill", "pt": "patient", "PT": "therapy"}
    result = Simplifier(alpha=0, terms=terms).simplify("The pt has heart block, takes Lasix and goes to PT.")
    assert result.simplified == "The patient has slow signal, takes water pill and goes to therapy."


@pytest.mark.parametrize(
    ("term", "replacement", "text", "simplified"),
    [
        ("h/o", "history of", "A h/o gout.", "A history of gout."),
        ("c/o", "says she has", "She c/o pain and cough.", "She says she has pain and cough."),
        ("s/p", "after", "Knee pain s/p fall.", "Knee pain after fall."),
        ("prn", "if needed for", "Aspirin PRN pain.", "Aspirin if needed for pain."),
        ("denies", "does not have", "He denies cough.", "He does not have cough."),
        ("bilateral", "left and right", "Bilateral ear pain.", "Left and right ear pain."),
        ("swelling", "edema", "Some swelling.", "Some edema."),
        ("edema", "edema (puffiness)", "Edema: an edema.", "Edema (puffiness): an edema (puffiness)."),
    ],
)
def test_an_own_term_is_used_as_it_is_written(term, replacement, text, simplified):
    assert Simplifier(alpha=0, terms={term: replacement}).simplify(text).simplified == simplified


def test_the_phrase_table_replaces_without_looking_around():
    table = make_rewriter(Config(method="phrase-table", vocabularies=[], terms=[("ecchymosis", "bruise")]))
    assert table.simplify("An ecchymosis.").simplified == "An bruise."


@pytest.mark.parametrize(
    ("original", "rewrite", "changes"),
    [
        ("Take 5 mg.", "Take 50 mg.", ["loses number 5", "adds number 50"]),
        ("Take 5mg.", "Take five grams.", ["loses unit mg", "adds unit g"]),
        ("No fever and no cough.", "No fever and a cough.", ["loses negation"]),
        ("She has a fever.", "She doesn't have a fever.", ["adds negation"]),
        ("Left knee pain.", "Right knee pain.", ["loses side left", "adds side right"]),
        ("Possible stroke.", "Stroke.", ["loses doubt"]),
        ("On lisinopril and Lasix.", "On Lasix and aspirin.", ["loses drug lisinopril", "adds drug aspirin"]),
        (
            "Dizziness for 3 days.",
            "Dizzy for 5 weeks.",
            ["loses number 3", "loses unit day", "adds number 5", "adds unit week"],
        ),
        ("Take 2 tablets BID.", "Take a tablet 4 times a day.", ["loses number 2", "adds number 4"]),
        ("RLE edema.", "Left leg swelling.", ["adds side left"]),
        ("No fever.", "Fever, unchanged.", ["loses negation"]),
        ("He is afebrile.", "He has a fever.", ["loses negation"]),
        ("Unable to walk.", "Able to walk.", ["loses negation"]),
        ("No fever, no chills, no cough.", "No fever, chills or cough.", []),
        ("No fever. No cough. Rest or walk.", "No fever. Cough. Rest or walk.", ["loses negation"]),
        ("No fever or chills. No cough.", "No fever or chills. Cough.", ["loses negation"]),
        ("No fever. No cough.", "No fever. Cough. Rest or walk.", ["loses negation"]),
        ("No fever, chills or cough.", "No fever, no chills and no cough.", []),
        ("Type II, 2nd visit, O2 at 2.0 L.", "Type 2, second visit, oxygen at two liters.", []),
        ("Afebrile, denies pain.", "No fever, reports no pain.", []),
        ("LUE weak; 1,000 mg b.i.d.", "Left arm weak; 1000 milligrams twice a day.", []),
    ],
)
def test_changed_facts_are_named(original, rewrite, changes):
    assert fact_changes(original, rewrite) == changes


@pytest.mark.parametrize(
    ("original", "rewrite", "is_same"),
    [
        ("2.000 mg", "2 mg", False),
        ("2,000 mg", "2 mg", False),
        ("2,000 mg", "2000 mg", False),
        ("0,250 mg", "250 mg", False),
        ("2.000 mg", "2000 mg", True),
        ("20 000 UI", "20.000 UI", True),
        ("1.250,50 mg", "1250,5 mg", True),
        ("0.250 mg", "0,25 mg", True),
        ("3,0 ml", "tres ml", True),
    ],
)
def test_spanish_numbers_are_read_as_spanish(original, rewrite, is_same):
    assert (fact_changes(original, rewrite, "es") == []) == is_same
