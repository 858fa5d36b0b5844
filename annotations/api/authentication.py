from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from annotations.models import Credential, User
from annotations.models.tokens import digest


class HashedTokenAuthentication(TokenAuthentication):
    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = User.objects.filter(
            is_active=True, credentials__kind=Credential.Kind.API, credentials__digest=digest(key)
        ).first()
        if user is None:
            raise AuthenticationFailed("That token is not valid.")
        return user, None
