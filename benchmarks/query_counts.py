"""`python -m benchmarks.query_counts TOKEN PATH…` prints how many queries each GET makes, as JSON."""

import json
import sys

from annotations.core.startup import start_django


def main(token: str, *paths: str) -> None:
    start_django()
    from django.db import connection
    from django.test import Client
    from django.test.utils import CaptureQueriesContext

    from annotations.core.access import first_user

    client, counts = Client(HTTP_HOST="127.0.0.1", HTTP_AUTHORIZATION=f"Token {token}"), {}
    client.force_login(first_user())
    for path in paths:
        with CaptureQueriesContext(connection) as queries:
            client.get(path).getvalue()
        counts[path] = len(queries)
    print(json.dumps(counts))


if __name__ == "__main__":
    main(*sys.argv[1:])
