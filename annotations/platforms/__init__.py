"""Where workers come from. Each platform that pays them implements `base.Platform`."""

from annotations.models import Recruitment
from annotations.platforms.base import NotSent, Platform
from annotations.platforms.mturk.client import MTurk
from annotations.platforms.prolific.client import Prolific

PLATFORMS: dict[str, type[Platform]] = {Recruitment.Platform.PROLIFIC: Prolific, Recruitment.Platform.MTURK: MTurk}


def connect(recruitment: Recruitment) -> Platform:
    platform = PLATFORMS[recruitment.platform]()
    if platform.endpoint != recruitment.endpoint:
        raise NotSent(f"This work belongs to {recruitment.endpoint}, but the server is now set to {platform.endpoint}.")
    return platform
