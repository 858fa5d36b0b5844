"""The sentence splitter that notes, the aligner and the simplifier share."""

import textwrap
import time
import timeit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from simplifier.alignment.documents import split_text
from simplifier.baselines import make_rewriter
from simplifier.config import Config
from simplifier.sentences import sentence_spans, sentences_without_markers, unwrapped

# Each line is a text, with | where a sentence ends.
LISTS = """
DRUGS: | 1. Digoxin 125 mcg q.d. | 2. Ramipril 5 mg b.i.d. | 3. Lactulose p.r.n.
1. Digoxin 125 mcg once a day | 2. Ramipril 5 mg at night | 3. Lactulose
Meds: | 1) digoxin 125 mcg q.d. | 2) ramipril 5 mg | 3) lactulose
Meds: | (1) Digoxin 125 mcg q.d. | (2) Ramipril 5 mg.
Her drugs include | 1. Digoxin 125 mcg daily | 2. Ramipril 5 mg.
1. digoxin 125 mcg q.d. | 2. ramipril 5 mg p.o. | 3. lactulose.
1.Digoxin 125 mcg q.d. | 2.Ramipril 5 mg.
Meds: | 1. Digoxin 125 mcg q.d., | 2. Ramipril 5 mg.
She takes | (1) Digoxin 125 mcg q.d. | (2) Ramipril 5 mg.
She has the following. | (1) Gout. | (2) Asthma.
#1. Gout. | #2. Asthma.
Plan: | a. Rest the knee. | b. Ice it b.i.d. | c. Return in a week.
Plan: | A. Rest the knee. | B. Ice it. | C. Return in a week.
Plan: | i. Rest the knee. | ii. Ice it. | iii. Return in a week.
1. Diabetes type 2. | 2. Gout. | It began at age 3. | 3. Asthma.
1. Kidney disease stage 2. | It is stable.
1. Gout. | 2. Asthma. | 4. Eczema. | 4. Acne.
She has two problems. | 1. Her knee hurts. | 2. She coughs.
Take digoxin q.d. | 5. Lactulose at night.
Drugs: | 1. Cefalexin 500 mg for 1 week | 2. Ramipril 5 mg
1. Iron every other day | 2. Zinc twice/day | 3. Senna at night only | 4. Review next week | 5. Rest
Keep on: | 6. Digoxin 125 mcg once a day | 7. Ramipril 5 mg
She also takes | 6. Digoxin 125 mcg daily | 7. Ramipril 5 mg
1. Senna at bedtime | 2. digoxin 125 mcg daily | 5. Ramipril 5 mg daily | 5. Zinc
1) Senna 15 mg | 3) Ramipril 5 mg
1. Gout | 2. Asthma | 4. Eczema
1- Digoxin 125 mcg daily | 2- Ramipril 5 mg
1. Prednisona 10 mg durante una semana | 2. Enalapril 5 mg
1. Gout. | 2. Pain score 4. | She rests.
1. Fever began on day 2. | It has passed.
Children: 3. | Grandchildren 4. | All are well.
We compared 1- and 2- year survival (Li et al.,2015), e.g.,The Lancet's.
IMPRESSION: | 1. Pneumonia.
Pain is 2. | It was 1. | Now it is 2. | She sleeps.
Gravida: 1. | Para: 1. | Children: 2. | She is well.
Sodium was low. 12.5. | Repeat it.
We required (1) fever, (2) cough, and (3) a rash. | Few had all.
The steps are: 1. wash, 2. dry, and 3. cover. | Repeat them.
It needs: (a) rest; (b) fluids; (c) time.
Tratamiento: | 1.- Omeprazol 20 mg v.o. | 2.- Enalapril 5 mg cada 12 h. | 3.- Reposo.
4.2. Posología y forma de administración
"""
DOSES = """
Give bumetanide 1 mg p.o. q.d. | Magnesium 400 mg p.o. t.i.d. | Hold heparin.
Take it q.d. and p.r.n. | Call if it hurts.
Give 25 mg q.d. | IV fluids were stopped.
Give 1 g p.o. | Stop the drip.
She was started on p.o. Augmentin and p.r.n. Zofran. | She improved.
She was switched to p.o. | She improved.
Take it b.i.d. with food, q.6h. p.r.n. for pain, or q. 8 hours.
Take it q.4-6h. | Return if it hurts.
Take 5 mg p.o. BID for a week.
Take 5 mg P.O. B.I.D. | Return on Friday.
TAKE 5 MG P.O. DAILY. | RETURN ON FRIDAY.
Take it t.i.d. (with meals) for a week.
Take one q.h.s. | ALLERGIES: none.
Come at 9 a.m. Monday or at 3 p.m. | Bring your pills.
Send it to P.O. Box 7.
The dose was 5 mg. | 20 patients took it.
Tome 1 comp. cada 8 h. | No conduzca.
"""
CITATIONS = """
Gout is painful.[7] | Diet helps.[8,9] | Surgery is rare.14 | Most recover.
Gout is painful.[7][8] | Diet helps. [9–11] | Surgery is rare.3,4 | Few need it.1-3
Gout is painful.³ | Diet helps.¹²,¹³ | It is cheap.
Gout is painful.(1) | Diet helps. (2) | Surgery is rare. (3)
Gout is painful (1). | Diet helps [2]. | Surgery is rare.
Gout is painful. (Okafor et al., 2015) | Diet helps.
It rose by 5%.12 | It fell in 2019.13 | It is "rare."14 | It is stable (so far).15 | Few die.
Diet helps.13,14 | β-blockers do not.15 | 10% relapse.
It is rare. 12 | Most recover.
It is rare. | 12 patients had it.
It needs vitamin D.[4] | Sunlight helps.
Okafor et al. [2015] found none, nor did Ruiz et al. (2016) or Li et al.[3] in adults.
It was shown by Okafor et al. | Others agree.
It was shown by Okafor et al. [4]. | Others agree.
The dose is 2.5 Gy for code E11.9 Diabetes.
La gota duele.[2] | ¿Ayuda la dieta?³ | Sí.
"""
LETTERS = """
She lacks vitamin D. | Phosphate is normal.
He had hepatitis B. | Liver tests are normal.
Vitamin K. | Warfarin blocks it.
Screen for hepatitis B and C. | Treatment works.
It has vitamins A, D and E. | Doses vary.
Pt. Takes vit. D daily and Vit. C. | Iron is low.
It reached 39 C. | Pulse was fast.
Toma vitamina D. | Tiene hepatitis C. | Está bien.
She saw Dr. J. R. Okafor and Mary T. Ruiz. | Both agree.
It was read by J.R. Okafor, M.D. | Findings follow.
Ms. A saw Dr. X. | She felt better.
H. pylori and C. Difficile were absent. | E. coli grew.
See Fig. 2 and Figs. S1 and No. 4. | They agree.
She has MS. | Walking is hard for Ms. Ruiz.
The QRS was 90 ms. | Rhythm was regular.
The U.S. Food and Drug Administration agrees. | It is sold in the U.S. | It is cheap.
Avoid herbs, e.g. St. John's wort, etc. | Ask first.
It was heparin vs. Lovenox.
La Dra. Ruiz lo vio en EE. UU. y en el Sr. Gil, p. ej. Ayer no.
"""
OTHERS = """
It was mild (She walked. She ate.) | Then it passed.
She said "It hurts. Stop." | We stopped.
"Why?" she asked. | Nobody knew... | It passed.
he has pain. | he took a pill. | it helped.
It was stable. | mRNA fell. | p53 did not.
It is normal . | The rest is too .
"""


def split(text):
    return [unwrapped(text[start:end]) for start, end in sentence_spans(text, "en")]


@pytest.mark.parametrize(
    "marked", "".join([LISTS, DOSES, CITATIONS, LETTERS, OTHERS]).replace("\n\n", "\n").split("\n")[1:-1]
)
def test_a_text_is_split_where_its_sentences_end(marked):
    text = marked.replace(" | ", " ")
    assert split(text) == split_text(text, "en").sentences == marked.split(" | ")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "1. Gout. 2) is odd. 2. Asthma\n- Acne\n• Rash • Itch",
            ["Gout.", "2) is odd.", "Asthma", "Acne", "Rash", "Itch"],
        ),
        ("1.\nDigoxin q.d.\n2.\nRamipril", ["Digoxin q.d.", "Ramipril"]),
        ("Pain score:\n7. Morphine was given.", ["Pain score:", "7. Morphine was given."]),
        (
            "DRUGS:,1. Digoxin daily.,2.  Zinc p.r.n.,3. Vitamin B12.,ALLERGIES: none.,She is well.",
            ["DRUGS:", "Digoxin daily.", "Zinc p.r.n.", "Vitamin B12.", "ALLERGIES: none.", "She is well."],
        ),
        ("PLAN: , 1. Rest., 2. Ice,3. Review", ["PLAN:", "Rest.", "Ice", "Review"]),
        ("1. Leave the patch on\n2. Rest\n\uf0b7\tIce", ["Leave the patch on", "Rest", "Ice"]),
        ("3. Lactulose at night.", ["Lactulose at night."]),
        ("C. diff was found.\nA. fib is old.", ["C. diff was found.", "A. fib is old."]),
        ("It was stable.She left.", ["It was stable.", "She left."]),
    ],
)
def test_only_a_bullet_or_a_number_of_a_list_is_set_apart_from_the_words(text, words):
    assert sentences_without_markers(text) == words


def test_the_phrase_table_keeps_a_stop_that_also_ends_a_sentence():
    table = make_rewriter(Config(method="phrase-table", vocabularies=[], terms=[("q.d.", "daily")]))
    simplified = table.simplify("1. Digoxin q.d. 2. Iron q.d. with food. Zinc q.d.[4] Senna q.d.").simplified
    assert simplified == "1. Digoxin daily. 2. Iron daily with food. Zinc daily.[4] Senna daily."


PROSE = [
    "The patient was seen by Dr. Okafor for long-standing pain in the left knee.",
    "She takes Naprosyn 250 mg p.o. b.i.d. with food and rates the pain at about 2.",
    "Tests for H. pylori were negative (see Fig. 3), as Ruiz et al. [2014] would expect.[5]",
    "La paciente no tiene fiebre ni ha perdido peso en los últimos tres meses.",
]


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_hard_wrapped_text_has_the_same_sentences_at_any_width(line_break):
    for width in range(40, 101):
        assert split(line_break.join(textwrap.wrap(" ".join(PROSE * 2), width))) == PROSE * 2, width


@pytest.mark.parametrize(
    "lines",
    [
        ["digoxin 125 mcg p.o. q.d.", "ramipril 5 mg p.o.", "Lactulose"],
        ["hydrochlorothiazide 25 mg by mouth every morning with food", "ramipril 5 mg", "lactulose"],
        ["bisoprolol fumarate 5 mg by mouth once a day in the evening", "ramipril 5 mg at night.", "zinc 50 mg."],
        ["gliclazide 80 mg twice a day with food for high blood sugar", "salbutamol inhaler as needed."],
        ["Her only heart medicine is bisoprolol 5 mg by mouth every morning", "ramipril 5 mg was stopped."],
        ["Because her ankles were swollen, a water tablet was started", "Ramipril was stopped."],
        ["She does not know which of the tablets she has been taking", "Her son will bring them."],
        ["Side effects:", "sleepiness that is worst at the start of the treatment", "thirst."],
        ["The lungs are clear and there is no wheeze on either side", "ABDOMEN: Soft."],
        ["She was told to come back to the clinic if the swelling of the", "", "ankle returns."],
    ],
)
def test_lines_of_a_list_a_heading_and_a_paragraph_stay_apart(lines):
    assert split("\n".join(lines)) == list(filter(None, lines))


@pytest.mark.parametrize(
    "lines",
    [
        ["The kidney doctor saw her on Monday and suggested adding", "Bumex 1 mg daily."],
        ["When the swelling came back on the third day she was given", "Bumex 1 mg by mouth."],
        ["Her medicines at the time of the fall were Coumadin, Zestril,", "Bumex and Zocor."],
        [
            "She was moved on the third day to the stroke unit at Saint",
            "Anne's Hospital, where she made good progress with the",
            "nurses.",
        ],
        ["digoxin 125 mcg daily was stopped and she was put on low-dose", "bisoprolol 1.25 mg daily."],
        ["bisoprolol fumarate 5 mg by mouth once a day in the evening", "and ramipril 5 mg at night."],
    ],
)
def test_a_wrapped_sentence_is_whole_though_a_name_opens_its_next_line(lines):
    assert split("\n".join(lines)) == [" ".join(lines)]


PIECES = [*'aB12.?! \n\r\t•-()[]"é²:,', " 1. ", " 2. ", " a) ", " b) ", "p.o.", " of", "Fever", "words. The "]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_sentences_are_in_order_and_only_white_space_lies_between_them(text):
    position = 0
    for start, end in sentence_spans(text, "en"):
        assert position <= start < end
        assert not text[position:start].strip()
        assert text[start:end] == text[start:end].strip() != ""
        position = end
    assert not text[position:].strip()


@pytest.mark.parametrize(
    "unit", ["1. ", "q.d. ", ".", "(", ' "a', " ", "a.[1]", ". [1]", "of\n", "A. ", "7. x ", ".,1. ", "a.,B"]
)
def test_time_grows_in_step_with_length(unit):
    def seconds(count):
        text = f"It. {unit * count}x"
        return min(timeit.repeat(lambda: sentence_spans(text, "en"), timer=time.process_time, number=1, repeat=2))

    assert seconds(4000) < 24 * seconds(500) + 0.02
