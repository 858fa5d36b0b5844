from collections import Counter

from tests.support.installation import PROMISES, fault_runs


def test_money_and_judgements_survive_a_failing_platform_and_a_killed_job(laymaker):
    total = sum(map(Counter, fault_runs(laymaker, 0, 6).values()), Counter())
    assert [name for name in PROMISES if total[name]] == []
    assert min(total["kills"], total["unknown writes seen"], total["judgements"]) > 0
