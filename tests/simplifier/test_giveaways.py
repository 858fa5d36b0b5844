import pytest

from simplifier.giveaways import clean, one_sided


@pytest.mark.parametrize(
    ("given", "cleaned"),
    [
        ("Here is a simpler version: You have a cold.", "You have a cold."),
        ("Sure! Here's the text in plain English:\n\nYou have a cold.", "You have a cold."),
        ('**Simplified version:** "You have a cold."', "You have a cold."),
        ("You have a cold.\n\nLet me know if you'd like it even simpler!", "You have a cold."),
        ("## Plan\n- **Rest** well\n- Take *two* pills.", "Plan\n- Rest well\n- Take two pills."),
        ("It 's normal ( left ) , 5 % .", "It's normal (left), 5%."),
        ("<think>Hm.</think>Here is a simpler version of the text.\n\n---\n_Lungs_ are clear.", "Lungs are clear."),
        ("You have a cold. Would you like me to simplify further?", "You have a cold."),
        ("NA", ""),
        ("the scan is clear", "The scan is clear."),
        ("Here is a simpler version:", ""),
    ],
)
def test_giveaways_are_noticed_and_removed(given, cleaned):
    assert one_sided("The original is plain.", given)
    assert clean(given) == cleaned == clean(cleaned)


@pytest.mark.parametrize(
    "text",
    [
        "Here are your results: all normal.",
        "Here is the plain X-ray: it shows no break.",
        "Give .5 mg, or <5 mg.",
        "It measures 2*3*4 cm.",
        "# 11 blade was used.",
        "- 5 degrees of extension.",
        "ROS:\n- fever\n- chills\n+ cough.",
        "It is 2 . 5 cm.",
        "pH is 7.4.",
        "Name: ____ Date: ____.",
        "Simple cyst: no follow-up.",
        "Rest. Let me know if you need more tablets.",
        '"Stop" means "stop".',
    ],
)
def test_clinical_content_survives_the_clean_up(text):
    assert clean(text) == text
