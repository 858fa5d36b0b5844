"""The main pages make this many queries, however large the study."""

import pytest

from annotations.datasets.actions.scores import score_dataset
from tests.support.samples import sample_rows
from tests.support.studies import judge_all, on_link

pytestmark = pytest.mark.in_project

PAGES = {"": 20, "pairs/": 13, "analysis/": 33, "publish/": 48, "groups/": 13, "workers/": 21, "recruit/": 10}


@pytest.mark.parametrize("size", [3, 12])
def test_a_studys_pages(size, make, client, owner, django_assert_max_num_queries):
    study = make.study(sample_rows(size))
    judge_all(study, *map(str, range(size // 2)))
    score_dataset(study.dataset)
    client.force_login(owner)
    for page, most in PAGES.items():
        with django_assert_max_num_queries(most):
            assert client.get(f"/studies/{study.pk}/{page}").status_code == 200
    with django_assert_max_num_queries(21):
        assert client.get(f"/datasets/{study.dataset_id}/").status_code == 200


def test_an_answer(make, django_assert_num_queries):
    person = on_link(make.study(sample_rows(20)), "w").judge(10)
    with django_assert_num_queries(16):
        person.judge(1)
