"""The product's settings, with all state in a temporary folder."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith(("LAYMAKER_", "CELERY_", "AWS_ACCESS", "AWS_SECRET"))]:
    del os.environ[name]
os.environ["LAYMAKER_HOME"] = tempfile.mkdtemp(prefix="laymaker-test-")
os.environ["LAYMAKER_QUICK_CHECK"] = "true"  # A test that wants the model of the full check turns this off.
atexit.register(shutil.rmtree, os.environ["LAYMAKER_HOME"], ignore_errors=True)
# Never the user's own DATABASE_URL: the tests create and drop databases.
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")

from laymaker_eval.settings import *  # noqa: E402, F403

MIDDLEWARE = ["tests.support.middleware.strict_requests", *MIDDLEWARE]  # noqa: F405
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
