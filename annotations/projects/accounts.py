"""Accounts and the ways into them: passwords, sign-in links and API tokens."""

from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotations.core.access import FIRST_USERNAME, first_user, projects_of
from annotations.core.audit import Event, audit
from annotations.core.rows import save_checked
from annotations.files.text import as_report
from annotations.models import Credential, Invitation, User
from annotations.models.tokens import digest, new_token
from simplifier.errors import InputError

SIGN_IN_LIFETIME = timedelta(days=1)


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


@transaction.atomic
def issue_credential(*, user: User, kind: Credential.Kind, name: str = "") -> str:
    """Return the secret of a new API token or sign-in link. A link ends earlier ones, which may have been lost."""
    if kind == Credential.Kind.SIGN_IN:
        _end_sign_in_links(user)
    secret = new_token()
    Credential.objects.create(user=user, kind=kind, name=as_report(name)[:100], digest=digest(secret))
    return secret


@transaction.atomic
def issue_from_server(*, user: User, kind: Credential.Kind) -> str:
    """Return a new secret for whoever runs the server.

    It lets them act as `user`, so it is entered in the audit log of each of that user’s Projects.
    """
    _audit_in_projects_of(user, f"made {'an API token' if kind == Credential.Kind.API else 'a sign-in link'} for")
    return issue_credential(user=user, kind=kind)


def _audit_in_projects_of(user: User, what: str) -> None:
    if user.username != FIRST_USERNAME:
        for project in projects_of(user):
            audit(Event.ACCESS, project, f"{what} {user.username}", by=first_user())


def _end_sign_in_links(user: User) -> None:
    list(User.objects.filter(pk=user.pk).select_for_update(no_key=True))  # Of two links made at once, one must end.
    user.credentials.filter(kind=Credential.Kind.SIGN_IN).delete()


def revoke_api_token(*, user: User, pk: int) -> None:
    user.credentials.filter(kind=Credential.Kind.API, pk=pk).delete()


@transaction.atomic
def set_password(user: User, password: str) -> None:
    """Set the password, which ends the user's sessions and unused sign-in links."""
    _end_sign_in_links(user)
    user.set_password(password)
    user.save(update_fields=["password"])


@transaction.atomic
def reset_password(user: User) -> str:
    """End every way into the account, and return the secret of a link by which its holder sets a new password.

    The user's unused invitations end too: someone who had taken over the account could come back in by one.
    """
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.credentials.all().delete()
    Invitation.objects.filter(by=user).delete()
    _audit_in_projects_of(user, "reset the password of")
    return issue_credential(user=user, kind=Credential.Kind.SIGN_IN)


def _sign_in_links(secret: str) -> QuerySet[Credential]:
    return Credential.objects.filter(
        kind=Credential.Kind.SIGN_IN,
        digest=digest(secret),
        created_at__gt=timezone.now() - SIGN_IN_LIFETIME,
        user__is_active=True,
    )


def holder_of_sign_in(secret: str) -> User | None:
    """Return the User whom a sign-in link would let in, without spending the link."""
    return User.objects.filter(credentials__in=_sign_in_links(secret)).first()


def redeem_sign_in(secret: str) -> User | None:
    """Spend a sign-in link, and return its User the first time only."""
    user = holder_of_sign_in(secret)
    return user if user and _sign_in_links(secret).delete()[0] else None
