from django.urls import include, path

urlpatterns = [
    path("api/", include("annotations.api.review.urls")),
    path("api/", include("annotations.api.corpora")),
    path("api/", include("annotations.api.urls")),  # Last under api/, since it ends in a catch-all.
    path("", include("annotations.web.review.urls")),
    path("", include("annotations.web.corpora")),
    path("", include("annotations.web.urls")),
]
