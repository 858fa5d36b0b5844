from collections.abc import Sequence

from annotations.actions.bulk import insert
from annotations.actions.flushing import flush_deleted_pages
from annotations.actions.rows import check
from annotations.models import Project, Term


def add_terms(*, project: Project, language: str, terms: Sequence[tuple[str, str]]) -> None:
    """An empty replacement blocks its term. Systems that have already run keep the terms that they ran with."""
    rows = [
        Term(project_id=project.pk, language=language, term=" ".join(term.split()), replacement=" ".join(label.split()))
        for term, label in terms
    ]
    for row in rows:
        check(row, exclude=["project"])
    insert(Term, rows)


def remove_term(term: Term) -> None:
    term.delete()
    flush_deleted_pages()
