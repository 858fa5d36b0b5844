"""A Pair as a HIT, what it costs, and the answer that comes back."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from defusedxml import DefusedXmlException, ElementTree
from django.template.loader import render_to_string
from django.utils.html import escape
from django.utils.text import Truncator
from django.utils.translation import gettext

from annotations.core.wording import in_language_of
from annotations.crowds.mturk import ROUTE, SANDBOX_ROUTE
from annotations.crowds.platforms import Offer, Work
from annotations.crowds.quotes import asks_what_is_easier, title_of
from annotations.judging.extras import attention_check_text
from annotations.models import Choice, Hit, Recruitment, Study, StudyPair
from annotations.operations import major_units
from annotations.studies.designs import design_of
from annotations.studies.designs.base import questions_digest
from annotations.studies.fields import pair_fields, plain_fields
from simplifier.metrics.pace import hold_seconds

MAX_QUESTION_BYTES = 65_535
MAX_DESCRIPTION_CHARACTERS = 2000
LIFETIME_DAYS = 7
AUTO_APPROVAL_DAYS = 3
CHECK_ONE_IN = 5
_DAY = 86_400
_SCHEMAS = "http://mechanicalturk.amazonaws.com/AWSMechanicalTurkDataSchemas"
_MASTERS, _SANDBOX_MASTERS = "2F1QJWKUDD8XADTFD2Q0G6UTO95ALH", "2ARFPLSP75KLA8M8DH1HTEQVJT3SY6"
_APPROVAL_RATE, _COUNTRY = "000000000000000000L0", "00000000000000000071"


class HitOffer(Offer):
    hits: int
    waves: int
    masters: bool
    approval_rate: int | None
    countries: list[str]
    qualifications: list[str]


@dataclass(frozen=True)
class PlannedHit:
    pair: StudyPair
    assignments: int
    cents: int


def route_of(endpoint: str) -> str:
    """Return the route of the workers who come through this endpoint."""
    return SANDBOX_ROUTE.name if "sandbox" in endpoint else ROUTE.name


def fee_cents(*, reward_cents: int, assignments: int, masters: bool) -> int:
    """Return the most that one assignment's fees can be."""
    fifth = (reward_cents * 20 + 50) // 100
    # How the 5% for Masters is rounded is not documented, so the quote rounds it up.
    return max(fifth, 1) + (fifth if assignments >= 10 else 0) + (-(-reward_cents // 20) if masters else 0)


def hit_cents(*, reward_cents: int, assignments: int, masters: bool) -> int:
    """Return the most that a HIT can cost, with fees."""
    return assignments * (reward_cents + fee_cents(reward_cents=reward_cents, assignments=assignments, masters=masters))


def plan_hits(study: Study, reward_cents: int, work: Work) -> list[PlannedHit]:
    """Return a HIT for each Pair of the work, with its price."""
    return [
        PlannedHit(pair, n, hit_cents(reward_cents=reward_cents, assignments=n, masters=study.masters))
        for pair, n in work
    ]


def measured_prices(recruitment: Recruitment) -> dict[str, int]:
    """Return, by the quoted price of an assignment, the price that the account's balance was seen to fall by."""
    return recruitment.statement.get("hit_prices", {})


def real_price(recruitment: Recruitment, quoted_cents: int) -> int:
    """Return what an assignment with this quoted price costs, as far as that has been measured."""
    return measured_prices(recruitment).get(str(quoted_cents), quoted_cents)


def obstacle_to_hits(study: Study) -> str:
    """Return why a HIT can't show and ask all that the Study does, or "" if it can."""
    other_routes = "Use Prolific, a panel or the judging link."
    if not design_of(study).compares:
        return (
            "HITs serve only studies that compare two texts. A HIT is one fixed page that workers pick for themselves, "
            f"so it can’t assign each reader one version of a text, shuffle options or hide a text. {other_routes}"
        )
    if study.watch:
        return (
            "This study counts copying and leaving the tab, which a HIT doesn’t do: its page is a frame inside "
            f"Mechanical Turk’s own, and workers keep many open. {other_routes}"
        )
    return ""


def page_layout(study: Study, endpoint: str = "") -> str:
    """Return a HIT's page, with ${text_a} and ${text_b} in place of its texts, and ${above} for an original.

    The page is for the API at `endpoint` or, without one, for the requester website.
    """
    submit_hosts = ["https://www.mturk.com", "https://workersandbox.mturk.com"]
    if endpoint and not (urlsplit(endpoint).hostname or "").endswith(".amazonaws.com"):
        submit_hosts.append(endpoint)
    with in_language_of(study):
        config = {
            "swap": study.sides == Study.Sides.BALANCED,
            "questionnaire": questions_digest(study.questionnaire)[:12],
            "submitHosts": submit_hosts,
            "checkOneIn": CHECK_ONE_IN if study.checks_attention(paid=True) else 0,
            "checks": {choice: attention_check_text(study, choice) for choice in Choice.values},
        }
        context = {
            "study": study,
            "choices": design_of(study).choice_labels(study).items(),
            # The page's fields are by side. Which text stood where is worked out when the answer is stored.
            "fields": pair_fields(study.questions, original_at_a=True),
            "questionnaire": plain_fields(study.questionnaire, prefix="about"),
            "config": config,
            "has_form": bool(endpoint),
        }
        page: str = render_to_string("crowds/mturk/hit.html", context)
    # A researcher's own "${" must not be taken for a placeholder.
    page = _as_references(r"[^\t\n\x20-\x7e]|\$(?=\{)", page)
    page = page.replace('<p id="above">', '<p id="above">${above}')
    return re.sub(r'(<p id="text-([ab])">)', r"\1${text_\2}", page)


def as_html(text: str) -> str:
    """Return the text escaped, so that it is safe in the page, in XML and in a spreadsheet's cell.

    All that is not ASCII is escaped too, because the service refuses four-byte characters.
    """
    return _as_references(r"[^\x20-\x7e]|\$|\A[=+@ -]", escape(text))


def _as_references(pattern: str, text: str) -> str:
    return re.sub(pattern, lambda match: f"&#{ord(match[0])};", text)


def question_xml(layout: str, pair: StudyPair, *, original_first: bool) -> str:
    """Return the page with the Pair's texts in it, wrapped as the API wants it."""
    texts = (pair.original, pair.candidate) if original_first else (pair.candidate, pair.original)
    page = layout.replace("${text_a}", as_html(texts[0])).replace("${text_b}", as_html(texts[1]))
    page = page.replace("${above}", as_html(pair.source))
    # Escaping has already removed any "]]>".
    return (
        f'<HTMLQuestion xmlns="{_SCHEMAS}/2011-11-11/HTMLQuestion.xsd">'
        f"<HTMLContent><![CDATA[{page}]]></HTMLContent><FrameHeight>0</FrameHeight></HTMLQuestion>"
    )


def _requirements(study: Study, endpoint: str, terms: HitOffer, barred_by: str) -> list[dict[str, Any]]:
    """Return the HIT's qualification requirements. It is closed to holders of the qualification `barred_by`."""
    masters = [_SANDBOX_MASTERS if route_of(endpoint) == SANDBOX_ROUTE.name else _MASTERS] if study.masters else []
    found: list[dict[str, Any]] = [
        {"QualificationTypeId": each, "Comparator": "Exists"} for each in [*masters, *terms["qualifications"]]
    ]
    found.append({"QualificationTypeId": barred_by, "Comparator": "DoesNotExist"})
    if rate := terms["approval_rate"]:
        found.append(
            {"QualificationTypeId": _APPROVAL_RATE, "Comparator": "GreaterThanOrEqualTo", "IntegerValues": [rate]}
        )
    if countries := [{"Country": code} for code in terms["countries"]]:
        found.append({"QualificationTypeId": _COUNTRY, "Comparator": "In", "LocaleValues": countries})
    # Workers who can't take the HIT have no need to read its text.
    return [each | {"ActionsGuarded": "DiscoverPreviewAndAccept"} for each in found]


def create_request(hit: Hit, *, layout: str, barred_by: str) -> dict[str, Any]:
    """Return the arguments of the call that posts the HIT."""
    recruitment, study = hit.recruitment, hit.recruitment.study
    with in_language_of(study):
        title, description = title_of(study), Truncator(study.instructions).chars(MAX_DESCRIPTION_CHARACTERS)
        if asks_what_is_easier(study):
            description = gettext(
                "Read two versions of a medical text and choose the easier. No medical knowledge is needed."
            )
    return {
        "Title": title,
        "Description": description or title,
        "Keywords": "reading, comparison, medical",
        "Reward": major_units(recruitment.reward_cents),
        "MaxAssignments": hit.max_assignments,
        "LifetimeInSeconds": LIFETIME_DAYS * _DAY,
        "AssignmentDurationInSeconds": max(round(hold_seconds(study.hold_seconds, hit.study_pair.words)), 30),
        "AutoApprovalDelayInSeconds": AUTO_APPROVAL_DAYS * _DAY,
        "QualificationRequirements": _requirements(study, recruitment.endpoint, recruitment.quote, barred_by),
        "Question": question_xml(layout, hit.study_pair, original_first=hit.original_first),
        # The token guards against a repeat for a day; the annotation finds the HIT again for good.
        "UniqueRequestToken": hit.entry.key,
        "RequesterAnnotation": hit.entry.key,
    }


def answer_fields(xml: str) -> dict[str, str]:
    """Return the fields that a worker's page submitted, or none if the XML can't be read."""
    try:
        answers = ElementTree.fromstring(xml.encode()).findall("{*}Answer")
    except (ElementTree.ParseError, DefusedXmlException):
        return {}
    return {each.findtext("{*}QuestionIdentifier"): each.findtext("{*}FreeText") or "" for each in answers}
