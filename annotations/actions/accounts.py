from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.utils import timezone

from annotations.actions.rows import save_checked
from annotations.files.responses import as_report
from annotations.models import Credential, User
from annotations.models.tokens import digest, new_token
from simplifier.errors import InputError

FIRST_USERNAME = "owner"
SIGN_IN_LIFETIME = timedelta(days=1)


def first_user() -> User:
    """The account of whoever runs the server. It has no password until they set one."""
    defaults = {"is_operator": True, "password": make_password(None)}
    return User.objects.get_or_create(username=FIRST_USERNAME, defaults=defaults)[0]


def create_user(*, username: str, is_operator: bool = False) -> User:
    first_user()
    if User.objects.filter(username__iexact=username).exists():
        raise InputError(f"The user {username} exists already.")
    return save_checked(User(username=username, is_operator=is_operator, password=make_password(None)))


def find_user(username: str) -> User:
    user = User.objects.filter(username__iexact=username, is_active=True).first()
    if user is None:
        raise InputError(f"There is no user {username}. Whoever runs the server adds one with `laymaker user add`.")
    return user


def issue_credential(*, user: User, kind: Credential.Kind, name: str = "") -> str:
    secret = new_token()
    Credential.objects.create(user=user, kind=kind, name=as_report(name)[:100], digest=digest(secret))
    return secret


def revoke_api_token(*, user: User, pk: int) -> None:
    user.credentials.filter(kind=Credential.Kind.API, pk=pk).delete()


@transaction.atomic
def reset_password(user: User) -> str:
    """End their password, sessions, links and tokens, and return the secret of a link by which they set a new one."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.credentials.all().delete()
    return issue_credential(user=user, kind=Credential.Kind.SIGN_IN)


def redeem_sign_in(secret: str) -> User | None:
    """The link's User, the first time only."""
    links = Credential.objects.filter(
        kind=Credential.Kind.SIGN_IN,
        digest=digest(secret),
        created_at__gt=timezone.now() - SIGN_IN_LIFETIME,
        user__is_active=True,
    )
    link = links.select_related("user").first()
    return link.user if link and links.delete()[0] else None
