"""Random workers for a Study that is marked as simulated. They tend to prefer commoner words."""

import math
import random
from statistics import fmean

from django.db import transaction
from wordfreq import tokenize, zipf_frequency

from annotations.judging.actions import advance
from annotations.judging.admission import give_consent
from annotations.models import Choice, Route, Study
from annotations.models.tokens import digest

WORKERS = 21


def simulate_judgements(study: Study) -> None:
    chance = random.Random(0)
    secrets = [digest(study.seed, str(number)) for number in range(WORKERS)]
    for number, secret in enumerate(secrets):
        give_consent(study=study, worker_id=f"simulated-{number}", secret=secret, route=Route.SIMULATED)
    waiting = {secret: advance(study=study, secret=secret).current for secret in secrets}
    while any(waiting.values()):
        with transaction.atomic():
            for secret, assignment in waiting.items():
                if assignment:
                    choice = _choose(assignment.texts, study.language, chance)
                    waiting[secret] = advance(study=study, secret=secret, answer=(assignment.key, choice)).current


def _choose(texts: tuple[str, str], language: str, chance: random.Random) -> Choice:
    a, b = (fmean(zipf_frequency(word, language) for word in tokenize(text, language)) for text in texts)
    return chance.choices(list(Choice), weights=[math.exp(a - b), math.exp(b - a), 1.0, 0.1])[0]
