from rest_framework import serializers
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.pagination import PageNumberPagination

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


PAGE_SIZE, MAX_PAGE_SIZE = 200, 1000


class Paging(PageNumberPagination):
    page_size, max_page_size, page_size_query_param = PAGE_SIZE, MAX_PAGE_SIZE, "page_size"


class PageSerializer(serializers.Serializer):
    """`Paging` alone would pass over a bad size in silence."""

    page = serializers.IntegerField(min_value=1, default=1)
    page_size = serializers.IntegerField(min_value=1, max_value=MAX_PAGE_SIZE, default=PAGE_SIZE)
