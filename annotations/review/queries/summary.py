from typing import Any

from annotations.models.review import Queue
from annotations.review.queries.links import link_results
from annotations.review.queries.outcomes import outcomes
from annotations.review.queries.progress import queue_progress
from annotations.review.queries.writing import writing_results


def queue_summary(queue: Queue) -> dict[str, Any]:
    """Its progress and, if references are written or Links reviewed in it, what has come of them."""
    if queue.sample_id:
        return queue_progress(queue)
    found = outcomes(queue)
    more = {"links": link_results(queue, found)} if queue.corpus_id else writing_results(queue, found)
    return queue_progress(queue, found) | more
