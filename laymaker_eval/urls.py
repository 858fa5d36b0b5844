from django.urls import include, path

urlpatterns = [
    path("api/", include("annotations.api.review.urls")),
    path("api/", include("annotations.corpora.api")),
    path("api/", include("annotations.api.urls")),  # Last under api/, since it ends in a catch-all.
    path("", include("annotations.web.review.urls")),
    path("", include("annotations.corpora.views.overview")),
    path("", include("annotations.web.urls")),
]
