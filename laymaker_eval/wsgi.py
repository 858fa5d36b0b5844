"""The WSGI application for gunicorn. It can't know where that listens, so it always takes the production settings."""

import os

from django.core.handlers.wsgi import WSGIHandler

from laymaker_eval.server import share_one_heap, start_service

os.environ["LAYMAKER_PRODUCTION"] = "true"
share_one_heap()
start_service()
application = WSGIHandler()
