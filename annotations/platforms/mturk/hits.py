"""A Pair as a HIT, what it costs, and the answer that comes back."""

import re
from typing import Any
from urllib.parse import urlsplit

from defusedxml import DefusedXmlException, ElementTree
from django.template.loader import render_to_string

from annotations.models import Choice, Hit, Study, StudyPair

MAX_QUESTION_BYTES = 65_535
LIFETIME_DAYS = 7
AUTO_APPROVAL_DAYS = 3
_DAY = 86_400
_SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
_MASTERS, _SANDBOX_MASTERS = "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH", "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"


def is_sandbox(endpoint: str) -> bool:
    return "sandbox" in endpoint


def fee_cents(*, reward_cents: int, assignments: int, masters: bool) -> int:
    """The most that one assignment's fees can be."""
    fifth = (reward_cents * 20 + 50) // 100
    # How the 5% for Masters is rounded is not documented, so the quote rounds it up.
    return max(fifth, 1) + (fifth if assignments >= 10 else 0) + (-(-reward_cents // 20) if masters else 0)


def question_xml(study: Study, pair: StudyPair, *, original_first: bool, endpoint: str) -> str:
    submit_hosts = ["https://www.mturk.com", "https://workersandbox.mturk.com"]
    if not (urlsplit(endpoint).hostname or "").endswith(".amazonaws.com"):
        submit_hosts.append(endpoint)
    page: str = render_to_string(
        "mturk/hit.html",
        {
            "study": study,
            "texts": (pair.original, pair.candidate) if original_first else (pair.candidate, pair.original),
            "choices": Choice.choices,
            "config": {"swap": study.sides == Study.Sides.BALANCED, "submitHosts": submit_hosts},
        },
    )
    # The service refuses four-byte characters, and XML most controls. Escaping has already removed any "]]>".
    page = re.sub(r"[^\t\n\x20-\ud7ff]", lambda match: f"&#{ord(match[0])};", page)
    return (
        f'<HTMLQuestion xmlns="{_SCHEMAS}/2011-11-11/HTMLQuestion.xsd">'
        f"<HTMLContent><![CDATA[{page}]]></HTMLContent><FrameHeight>0</FrameHeight></HTMLQuestion>"
    )


def create_request(study: Study, hit: Hit) -> dict[str, Any]:
    endpoint = hit.batch.endpoint
    masters = {
        "QualificationTypeId": _SANDBOX_MASTERS if is_sandbox(endpoint) else _MASTERS,
        "Comparator": "Exists",
        # Workers who can't take the HIT have no need to read its text.
        "ActionsGuarded": "DiscoverPreviewAndAccept",
    }
    return {
        "Title": "Which medical text is easier to understand?",
        "Description": "Read two versions of a medical text and choose the easier. No medical knowledge is needed.",
        "Keywords": "reading, english, comparison, medical",
        "Reward": f"{hit.batch.reward_cents // 100}.{hit.batch.reward_cents % 100:02}",
        "MaxAssignments": hit.max_assignments,
        "LifetimeInSeconds": LIFETIME_DAYS * _DAY,
        "AssignmentDurationInSeconds": max(study.hold_seconds, 30),
        "AutoApprovalDelayInSeconds": AUTO_APPROVAL_DAYS * _DAY,
        "QualificationRequirements": [masters] if study.masters else [],
        "Question": question_xml(study, hit.study_pair, original_first=hit.original_first, endpoint=endpoint),
        # The token guards against a repeat for a day; the annotation finds the HIT again for good.
        "UniqueRequestToken": hit.entry.key,
        "RequesterAnnotation": hit.entry.key,
    }


def read_answer(xml: str) -> tuple[Choice, bool] | None:
    """The choice and whether the page had swapped its texts, or None if the answer doesn't say."""
    try:
        answers = ElementTree.fromstring(xml.encode()).findall("{*}Answer")
    except (ElementTree.ParseError, DefusedXmlException):
        return None
    fields = {each.findtext("{*}QuestionIdentifier"): each.findtext("{*}FreeText") for each in answers}
    if fields.get("choice") in Choice.values and fields.get("swapped") in ("0", "1"):
        return Choice(fields["choice"]), fields["swapped"] == "1"
    return None
