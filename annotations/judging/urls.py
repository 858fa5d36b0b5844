"""The addresses of a Worker's pages."""

from django.urls import path

from annotations.judging.views import base as base_pages
from annotations.judging.views import consent as consent_pages
from annotations.judging.views import pairs

urlpatterns = [
    path("judge/<slug:token>/<slug:secret>/", pairs.judge, name="judge"),
    path("judge/<slug:token>/", consent_pages.consent, name="consent"),
    path("judge/<path:rest>", base_pages.mistyped_link),
    path("review/<path:rest>", base_pages.mistyped_link),
]
