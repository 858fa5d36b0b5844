from tests.support.fault_tally import Breach, Event, total_of
from tests.support.installation import fault_runs


def test_money_and_judgements_survive_a_failing_platform_and_a_killed_job(laymaker):
    total = total_of(fault_runs(laymaker, 0, 6).values())
    assert [breach for breach in Breach if total[breach]] == []
    assert min(total[Event.KILLS], total[Event.UNKNOWN_WRITES_SEEN], total[Event.JUDGEMENTS]) > 0
