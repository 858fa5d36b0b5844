"""What a Project can run: the models and vocabularies that the operator provides, with its own terms."""

from typing import Any

from django.conf import settings

from annotations.models import Term
from simplifier.config import BUILTIN, DEFAULT_MODEL, Config
from simplifier.errors import InputError
from simplifier.home import trained_models
from simplifier.vocabulary.stored import StoredLayer, stored_references


def allowed_models() -> list[str]:
    return list(dict.fromkeys([settings.SIMPLIFIER_MODEL or DEFAULT_MODEL, *settings.MORE_MODELS, *trained_models()]))


def vocabulary_names() -> list[str]:
    return [*stored_references(), BUILTIN]


def project_config(*, language: str, any_model: bool = False, **given: Any) -> Config:
    """Settings that are None or empty take their defaults.

    Only the operator's own commands may pass `any_model`: a name from a web user could make the server read any path
    or fetch anything.
    """
    chosen = {name: value for name, value in given.items() if value not in (None, "", [], ())}
    if "model" in chosen and not any_model and chosen["model"] not in allowed_models():
        raise InputError(
            f"The model {chosen['model']} is not one that this server offers: {', '.join(allowed_models())}."
        )
    if language == "en" and chosen.get("method", "lexical") == "lexical":
        chosen.setdefault("model", settings.SIMPLIFIER_MODEL)
    names = chosen.pop("vocabularies", [BUILTIN])
    terms = list(Term.objects.filter(language=language).values_list("term", "replacement"))
    return Config(
        language=language,
        # Pinned to today's versions, so that a rerun or a resumed run uses the same.
        vocabularies=[name if name == BUILTIN else StoredLayer(name).reference for name in names],
        terms=[[term, label] for term, label in terms if label],
        blocked=[term for term, label in terms if not label],
        **chosen,
    )
