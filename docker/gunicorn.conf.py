import os

bind = os.environ.get("LAYMAKER_BIND", "127.0.0.1:8000")
workers = int(os.environ.get("LAYMAKER_WEB_PROCESSES", "2"))
# With threads, an import that takes minutes neither blocks its process nor counts as a hang.
worker_class = "gthread"
threads = 4
# Bad settings then stop the server before it listens, and the migrations are checked once.
preload_app = True
control_socket_disable = True

logconfig_dict = {
    "formatters": {"json": {"()": "laymaker_eval.logs.JsonLines"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "gunicorn.error": {"level": "INFO", "propagate": True},
        # The app logs each request by its route. An address would hold a link's token.
        "gunicorn.access": {"level": "CRITICAL", "propagate": False},
    },
}
