"""Small model-written documents for reviews of facts."""

from annotations.review.actions.key_facts import write_key_facts
from annotations.review.actions.samples import draw_sample


def documents(count):
    """Return rows in which `careless` has a wrong dose and lacks the last sentence."""
    return [
        {
            "ID": f"note-{n}",
            "ORIGINAL": f"Bed {n} has pedal edema. Commence ramipril 5 mg daily. Elevate the legs. Return if febrile.",
            "faithful": f"Bed {n} has swollen feet. Take 5 mg of ramipril daily. Raise the legs. Return with a fever.",
            "careless": f"Bed {n} has swollen feet 🦶. Take 50 mg of ramipril daily. Raise the legs.",
        }
        for n in range(count)
    ]


def facts_queue(make, count=2, **settings):
    """Return a Queue of facts in which each original has two key facts."""
    dataset = make.dataset(documents(count))
    for sentence in dataset.sentences.all():
        write_key_facts(sentence, ["The dose is 5 mg.", "The legs should be raised."])
    return draw_sample(dataset=dataset, rubrics=["facts"], **settings).queues.get()


def mark(item, words, kind):
    """Return the mark of these words, as a form sends it."""
    start = (item.original if kind.startswith("left-out") else item.rewrite).index(words)
    return f"{start} {start + len(words)} {kind}"
