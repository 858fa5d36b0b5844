from annotations.models import Study
from annotations.results.queries import live_results


def take_snapshot(study: Study) -> None:
    """Store a closed Study's results. The caller holds the Study's lock."""
    study.snapshots.create(project_id=study.project_id, number=study.snapshots.count() + 1, results=live_results(study))
