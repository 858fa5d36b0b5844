"""The Designs: each says what a Seat shows and asks. All else about a Study is shared, and names none of them."""

from annotations.models import Study
from annotations.studies.designs.base import Design
from annotations.studies.designs.comprehension import Comprehension
from annotations.studies.designs.gain import Best, Gain
from annotations.studies.designs.head_to_head import HeadToHead, Ranking
from annotations.studies.designs.rating import Rating

DESIGNS = {design.name: design for design in (Gain(), Best(), HeadToHead(), Ranking(), Rating(), Comprehension())}


def design_of(study: Study) -> Design:
    return DESIGNS[study.design]
