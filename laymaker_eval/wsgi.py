from django.core.handlers.wsgi import WSGIHandler

from laymaker_eval.home import start_django

start_django()
application = WSGIHandler()
