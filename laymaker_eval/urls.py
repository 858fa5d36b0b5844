from django.urls import include, path

urlpatterns = [
    path("api/", include("annotations.api.urls")),
    path("", include("annotations.web.urls")),
]
