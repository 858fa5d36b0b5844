from django.contrib.auth.models import AbstractUser
from django.db import models


class User(AbstractUser):
    is_operator = models.BooleanField(default=False, help_text="May spend the server's crowd platform account.")


class Credential(models.Model):
    """A secret that stands for a User. Only its digest is stored."""

    class Kind(models.TextChoices):
        SIGN_IN = "sign-in"
        API = "api"

    user = models.ForeignKey(User, models.CASCADE, related_name="credentials")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.CharField(max_length=100, blank=True)
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
