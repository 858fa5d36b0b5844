from collections.abc import Sequence

from annotations.core.bulk import insert
from annotations.core.flushing import flush_deleted_pages
from annotations.core.rows import check
from annotations.models import Project, Term
from simplifier.tokens import term_key
from simplifier.vocabulary.own import cautions


def add_terms(*, project: Project, language: str, terms: Sequence[tuple[str, str]]) -> list[str]:
    """Add the terms, and return a sentence for each way in which one won't be used wherever it stands.

    An empty replacement blocks its term. Systems that have already run keep the terms that they ran with.
    """
    rows = [
        Term(project_id=project.pk, language=language, term=" ".join(term.split()), replacement=" ".join(label.split()))
        for term, label in terms
    ]
    for row in rows:
        check(row, exclude=["project"])
    insert(Term, rows)
    stored = list(Term.objects.filter(language=language).values_list("term", "replacement"))
    added = {term_key(row.term) for row in rows}
    replaced = [(term, label) for term, label in stored if label and term_key(term) in added]
    return cautions(replaced, [term for term, label in stored if not label], language) if replaced else []


def remove_term(term: Term) -> None:
    term.delete()
    flush_deleted_pages()
