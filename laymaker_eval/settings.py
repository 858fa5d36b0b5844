"""Settings, from the environment. docs/reference/settings.md lists the variables."""

from datetime import timedelta
from pathlib import Path
from urllib.parse import urlsplit

import environ
from django.core.exceptions import ImproperlyConfigured

from annotations.core.startup import stored_secret_key
from annotations.crowds.registry import Variable, listings
from simplifier.home import create_home

env = environ.Env()
PACKAGE = Path(__file__).resolve().parent
HOME = create_home()


def _address(variable: str) -> str:
    """Return the web address that an environment variable holds, or "" if it is not set."""
    address = env.str(variable, "").rstrip("/")
    parts = urlsplit(address)
    if address and (parts.scheme not in ("http", "https") or not parts.hostname or parts.path):
        raise ImproperlyConfigured(f"{variable} must look like https://host.example.org, not {address!r}.")
    return address


def _platform_variable(variable: Variable) -> str:
    value = _address(variable.name) if variable.is_address else env.str(variable.name, "").strip()
    return value or variable.default


def _flag(variable: str) -> bool:
    """Return whether an environment variable is true. A mistyped value is refused, and not taken for false."""
    value = env.str(variable, "").lower()
    if value not in ("", "0", "false", "1", "true"):
        raise ImproperlyConfigured(f"{variable} must be true or false, not {value!r}.")
    return value in ("1", "true")


def _production_secret_key() -> str:
    key = env.str("LAYMAKER_SECRET_KEY", "")
    if len(key) < 50 or len(set(key)) < 10 or key.startswith("django-insecure-"):
        raise ImproperlyConfigured(
            "A public server needs LAYMAKER_SECRET_KEY, of 50 or more random characters. "
            "`openssl rand -hex 32` makes one."
        )
    return key


PRODUCTION = _flag("LAYMAKER_PRODUCTION")
PUBLIC_URL = _address("LAYMAKER_URL")
SIMPLIFIER_MODEL = env.str("LAYMAKER_MODEL", "")
MORE_MODELS = [name.strip() for name in env.list("LAYMAKER_MODELS", default=[])]
QUICK_CHECK = _flag("LAYMAKER_QUICK_CHECK")
PLATFORM_VARIABLES = {
    variable.name: _platform_variable(variable) for listing in listings().values() for variable in listing.variables
}
CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", "")

if PRODUCTION:
    SECRET_KEY = _production_secret_key()
    if not PUBLIC_URL.startswith("https:") or "*" in PUBLIC_URL:
        raise ImproperlyConfigured(
            "A public server needs LAYMAKER_URL, such as https://judge.example.org. It answers for that host alone."
        )
    # Only here is a proxy known to set this header. Behind a tunnel that doesn't, the redirect would never end.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = True
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = int(timedelta(days=365).total_seconds())
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
else:
    SECRET_KEY = env.str("LAYMAKER_SECRET_KEY", "") or stored_secret_key()
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = PUBLIC_URL.startswith("https:")
# Browsers share cookies between ports, and another Django app on this machine would overwrite the usual name.
SESSION_COOKIE_NAME = "laymaker-session"

if env.str("DATABASE_URL", ""):
    _database = env.db()
else:
    _database = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(HOME / "laymaker.sqlite3")}
_database.update(CONN_MAX_AGE=600, CONN_HEALTH_CHECKS=True)
if _database.get("ENGINE") == "django.db.backends.sqlite3":
    # A deferred transaction that later writes fails at once when another wrote first; an immediate one waits.
    _database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON",
    }
elif _database.get("ENGINE") != "django.db.backends.postgresql":
    raise ImproperlyConfigured("DATABASE_URL must start with postgres:// or sqlite://.")
DATABASES = {"default": _database}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "drf_spectacular_sidecar",
    "annotations",
]
MIDDLEWARE = [
    "laymaker_eval.logs.log_requests",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotations.judging.views.base.OfferToResend",
    "axes.middleware.AxesMiddleware",
]
CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        **{name: ["'none'"] for name in ("default-src", "base-uri", "frame-ancestors")},
        **{name: ["'self'"] for name in ("script-src", "style-src", "connect-src", "form-action")},
        "img-src": ["'self'", "data:"],
    }
}
ROOT_URLCONF = "laymaker_eval.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        # The wheel carries the checkout's top-level folder inside this package.
        "DIRS": [PACKAGE / "templates" if (PACKAGE / "templates").is_dir() else PACKAGE.parent / "templates"],
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.i18n",
                "annotations.core.template_tags",
            ],
        },
    }
]
FORM_RENDERER = "annotations.core.forms.Renderer"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True
MEDIA_ROOT = HOME / "uploads"
DATA_UPLOAD_MAX_MEMORY_SIZE = 20_000_000  # Pasted text.
FILE_UPLOAD_PERMISSIONS = 0o600
LOCALE_PATHS = [PACKAGE / "locale"]
USE_TZ = True
TIME_ZONE = "UTC"

AUTH_USER_MODEL = "annotations.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator", "OPTIONS": {"min_length": 12}},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
# Failed sign-ins lock out an account and not an address, which a whole class or hospital can share.
AXES_LOCKOUT_PARAMETERS = ["username"]
SILENCED_SYSTEM_CHECKS = ["axes.W006"]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_TEMPLATE = "projects/locked_out.html"
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = AXES_ENABLE_ADMIN = False
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "projects"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "laymaker_eval.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # A refused request and a queue of requests are both normal.
        **{name: {"level": "ERROR"} for name in ("django.request", "waitress.queue")},
        **{name: {"level": "INFO" if PRODUCTION else "WARNING"} for name in ("annotations", "laymaker_eval")},
    },
}


REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotations.core.api_input.HashedTokenAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": [
        "annotations.core.api_input.BoundedJSONParser",
        "rest_framework.parsers.FormParser",
        "rest_framework.parsers.MultiPartParser",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "annotations.core.api_input.Paging",
    "DEFAULT_SCHEMA_CLASS": "annotations.core.schema.EndpointSchema",
    "EXCEPTION_HANDLER": "annotations.core.api.handle_error",
    "URL_FORMAT_OVERRIDE": None,
}
SPECTACULAR_SETTINGS = {
    "TITLE": "laymaker-eval API",
    "VERSION": "1",
    "DESCRIPTION": (
        "Make a token on the [Account page](/account/) or with `laymaker user token`, and send it as "
        "`Authorization: Token …`. To try a route here, choose Authorize and enter `Token` and then the token."
    ),
    "COMPONENT_SPLIT_REQUEST": True,  # Without it, an uploaded file is described as an address.
    # Without the usual hook, choices stay beside their fields. Several kinds share the name `state`.
    "POSTPROCESSING_HOOKS": ["annotations.core.schema_examples.add_request_examples"],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "SORT_OPERATION_PARAMETERS": False,
}
