"""For gunicorn. Where it listens can't be known here, so this always takes the production settings."""

import os

from django.core.handlers.wsgi import WSGIHandler

from laymaker_eval.service import share_one_heap, start_service

os.environ["LAYMAKER_PRODUCTION"] = "true"
share_one_heap()
start_service()
application = WSGIHandler()
