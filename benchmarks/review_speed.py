"""How soon the next item and the dashboards appear, at the paper's size and at ten times that."""

import shutil
import time
from statistics import median, quantiles

import requests
from playwright.sync_api import Page, sync_playwright

from annotations.core.bulk import insert
from annotations.models.review import Queue, Review, Reviewer, Sample
from annotations.review.actions.queues import invite
from annotations.review.actions.samples import draw_sample
from annotations.review.rubrics import rubric_of
from benchmarks.report import Report
from tests.support.installation import Installation

ANSWERS = 100
# From the key to the frame after the one in which the next item is in the page.
TIME_NEXT_ITEM = """() => { window.nextItem = new Promise((resolve) => {
  addEventListener("keydown", (key) => new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - key.timeStamp)));
  }).observe(document.body, { childList: true }), { once: true, capture: true });
}); }"""


def measure(report: Report, laymaker: Installation, finished: Sample) -> None:
    with laymaker.serving() as address, requests.Session() as browser:
        laymaker.sign_in_session(browser)
        for size in (finished.size, 10 * finished.size):
            with report.timed(f"Draw {size:,}"):
                sample = draw_sample(dataset=finished.dataset, size=size, reviews_per_item=2)
            queue, other = sample.queues.all()
            # The slowest case: all the items that a reviewer has done still wait for the second one.
            reviewer = _answered(queue, "First", size - ANSWERS)
            times = _time_answers(address + reviewer.path)
            slow = quantiles(times, n=20)[-1]
            name = f"Key to next item in Chromium, near the end of {size:,}"
            report.figure(name, f"median {median(times):.0f} ms, 95th percentile {slow:.0f} ms", slow < 100)
            for each, name in ((queue, "Second"), (other, "First"), (other, "Second")):
                _answered(each, name, size)
            pages = {
                "results": f"samples/{sample.pk}",
                "queue": f"queues/{other.pk}",
                "items": f"queues/{other.pk}/items",
            }
            seconds = [f"{page} {_seconds(browser, f'{address}/{path}/'):.2f} s" for page, path in pages.items()]
            report.figure(f"Pages of {size:,} items, each reviewed four times", ", ".join(seconds))


def _answered(queue: Queue, name: str, count: int) -> Reviewer:
    """Return a new reviewer who has answered so many items. Their reviews are inserted directly, to save time."""
    reviewer, items = invite(queue, name=name), queue.items.filter(number__lte=count)
    labels, reviews = list(rubric_of(queue).labels), []
    for item in items:
        label, details = rubric_of(queue).read(item, {"label": labels[item.number % 5 == 0]})
        reviews.append(Review(project_id=queue.project_id, item=item, reviewer=reviewer, label=label, details=details))
    insert(Review, reviews)
    items.update(review_count=queue.reviewers.count())
    return reviewer


def _time_answers(link: str) -> list[float]:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(link)
        return [_time_answer(page) for _ in range(ANSWERS - 1)]


def _time_answer(page: Page) -> float:
    page.evaluate(TIME_NEXT_ITEM)
    page.keyboard.press("1")
    return page.evaluate("window.nextItem")


def _seconds(browser: requests.Session, address: str) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        browser.get(address, allow_redirects=False).raise_for_status()
        times.append(time.perf_counter() - start)
    return median(times)
