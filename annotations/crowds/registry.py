from annotations.crowds.mturk.client import MTurk
from annotations.crowds.platforms import NotSent, Platform
from annotations.crowds.prolific.client import Prolific
from annotations.models import Recruitment

PLATFORMS: dict[str, type[Platform]] = {Recruitment.Platform.PROLIFIC: Prolific, Recruitment.Platform.MTURK: MTurk}


def connect(recruitment: Recruitment) -> Platform:
    platform = PLATFORMS[recruitment.platform]()
    if platform.endpoint != recruitment.endpoint:
        raise NotSent(f"This work belongs to {recruitment.endpoint}, but the server is now set to {platform.endpoint}.")
    return platform
