"""A Study's methods as a paragraph for a paper. It says only what the Study's stored data show."""

from collections.abc import Iterator

from annotations.core.wording import SHIPPED, in_language_of
from annotations.models import Study
from annotations.predictions.findings import judge_methods
from annotations.results.designs.base import Figures
from annotations.results.designs.families import FAMILIES
from annotations.results.designs.results import AnsweredResults
from annotations.results.facts import Facts
from annotations.results.queries import DescribedResults
from annotations.studies.designs import design_of
from annotations.studies.questions import Kind, Question, scale_ends
from annotations.studies.reuse import describe_readers
from annotations.studies.routes import worker_routes
from simplifier.languages import language_name
from simplifier.metrics.analysis import Details
from simplifier.metrics.display import counted, format_gain, format_interval, format_money, format_share, listed
from simplifier.metrics.evaluation import EASIER
from simplifier.metrics.reliability import Reliability

_CAUSES = {
    "attention": "for failing attention checks",
    "training": "for reporting medical training",
    "platform": "because the platform did not accept their work",
    "manual": "by a researcher’s decision",
}


def methods_paragraph(study: Study, facts: Facts, results: DescribedResults, details: Details) -> str:
    """Return the paragraph that describes how a Study of gains was run and analysed."""
    left_out = details["with_excluded"]["judgements"] if details["with_excluded"] else 0
    return " ".join(
        [
            *simulation_warning(study),
            *_design(facts, results),
            *origin_sentences(facts, results),
            *_task(study, facts, results),
            *conduct(study, facts, results, left_out),
            *_agreement(details["reliability"]),
            *_analysis(study, facts, results),
        ]
    )


def simulation_warning(study: Study) -> Iterator[str]:
    if study.simulated:
        yield "SIMULATED: a random number generator gave these judgements, not people."


def texts_phrase(facts: Facts) -> str:
    return counted(facts["sentences"], f"{language_name(facts['language'])} text")


def _design(facts: Facts, results: DescribedResults) -> Iterator[str]:
    systems, texts = list(results["systems"]), texts_phrase(facts)
    if results["head_to_head"]:
        yield f"We compared {listed(systems)} head to head on {texts}."
        yield f"Identical outputs counted as ties, which left {counted(results['pairs'], 'distinct pair')} of outputs."
    else:
        yield f"We evaluated {listed(systems)} on {texts}."
        yield (
            "Outputs that were the same as their original counted as unchanged, and identical outputs shared their "
            f"judgements, which left {counted(results['pairs'], 'distinct pair')} of an original and a rewrite."
        )


def origin_sentences(facts: Facts, results: DescribedResults | AnsweredResults) -> Iterator[str]:
    """Yield the sentences that say where a Study's texts came from, and what was done to them."""
    if whole := facts["selected_from"]:
        some = "a random sample of " if facts["sampled_from"] else ""
        yield f"These were {some}the texts, out of {whole:,}, on which the systems differed; all figures are of them."
    elif whole := facts["sampled_from"]:
        yield f"These were drawn at random from {whole:,} texts."
    if results["documents"]:
        yield f"They came from {counted(results['documents'], 'document')}."
    if facts["is_imported"]:
        yield "The study was rebuilt from a file of judgements, so its figures cover only the texts in that file."
    for system in facts["chat_systems"]:
        source, temperature = system["provenance"], system["config"]["temperature"]
        models = listed(list(source["answered_by"]) or [system["config"]["model"]])
        sampling = "its default temperature" if temperature is None else f"temperature {temperature:g}"
        yield f"{system['name']} was the chat model {models}, asked on {source['first_reply_at'][:10]} at {sampling}."
    if missing := sum(results["missing"].values()):
        yield f"The original stood in for {counted(missing, 'missing output')}."
    if facts["cleanup"]:
        yield "Formatting that could give a system away was removed from both texts."


def _task(study: Study, facts: Facts, results: DescribedResults) -> Iterator[str]:
    if facts["is_imported"]:
        return  # The file that it was rebuilt from gives neither its question nor its sides.
    if set(facts["routes"]) - {"import"}:
        yield choice_sentence(study)
    if study.show_original:
        yield "The original was shown above."
    workers = different_workers(results["judges"])
    if results["stopped"] is None:
        yield f"Each pair was to be judged by {workers}."
    else:
        yield (
            f"Pairs were judged in rounds, once a round and by up to {workers}. After each round, a system was dropped "
            "if another beat it in a paired test, with Pocock’s boundary for the repeated looks and a 5% error rate "
            "shared among every two remaining systems."
        )
        if dropped := [f"{name} after round {last}" for name, last in results["stopped"].items() if last]:
            yield f"This dropped {listed(dropped)}."


def choice_sentence(study: Study) -> str:
    """Return the sentence that says what Workers were asked about two texts, and how they could answer."""
    sides = "the original always as A" if study.sides == "original-at-a" else "sides assigned at random"
    answers = "A, B, both the same, or neither understood"
    own_labels = (study.label_a, study.label_b, study.label_same, study.label_neither)
    if study.has_own_question or study.comparative or any(own_labels):
        with in_language_of(study):
            *others, last = (f"“{label}”" for label in design_of(study).choice_labels(study).values())
        answers = f"{', '.join(others)} or {last}"
    return (
        f"Workers saw the two texts as A and B, with {sides} and no system named, and answered "
        f"“{study.question}” with {answers}."
    )


def conduct(study: Study, facts: Facts, results: DescribedResults | AnsweredResults, left_out: int) -> Iterator[str]:
    """Yield what is said of every Design: its Questions, its pages, its Workers, their pay and their exclusion.

    `left_out` is the number of judgements by excluded Workers.
    """
    if not facts["is_imported"]:
        yield from _questions(study)
        yield from _pages(study)
    yield from _workers(study, facts, results)
    yield from _pay(facts, study.terms.unit)
    yield from _exclusions(facts, left_out)


def _questions(study: Study) -> Iterator[str]:
    compares = design_of(study).compares
    if asked := [_described(each, compares) for each in study.questions]:
        yield f"They {'also ' if compares else ''}answered {listed(asked)}."
    if study.questionnaire:
        yield f"On joining, they were asked {listed([_described(each, False) for each in study.questionnaire])}."


def _described(question: Question, compares: bool) -> str:
    """Return a Question with its name and the form of its answer."""
    options = question["options"]
    if question["kind"] in (Kind.SCALE, Kind.SLIDER):
        labels = (options[0], options[-1]) if options else ("", "")
        low, high = (
            f"{end:g} “{label}”" if label else f"{end:g}"
            for end, label in zip(scale_ends(question), labels, strict=True)
        )
        form = f"a {question['kind']} from {low} to {high}".replace("from -", "from −")
    elif question["kind"] == Kind.CHOICE:
        form = f"one of {len(options)} options"
    else:
        form = "free text" if question["kind"] == Kind.TEXT else "a choice between the texts"
    of_each = ", for each text" if compares and question["of_each"] and question["kind"] != Kind.COMPARISON else ""
    return f"“{question['text']}” ({question['name']}: {form}{of_each})"


def _pages(study: Study) -> Iterator[str]:
    base = study.language.partition("-")[0]
    if base in SHIPPED and base != "en":
        corrected = ", with the researchers’ own wording in places" if study.strings else ""
        yield f"The pages were in laymaker-eval’s model-written {language_name(base)}{corrected}."
    elif study.strings:
        yield f"The pages used the researchers’ own wording in {language_name(study.language)}."
    elif base != "en":
        yield "The pages around the texts were in English."
    if study.watch:
        yield "Copying and leaving the tab were counted, as workers were told; the counts alone excluded nobody."


def _workers(study: Study, facts: Facts, results: DescribedResults | AnsweredResults) -> Iterator[str]:
    counts = results["judgements"]
    who = counted(results["workers"], "worker") if study.has_worker_ids else "unnamed workers"
    size = f"{counted(counts['counted'], study.terms.answer)} from {who}"
    yield f"The results rest on {size}{_by_route(facts['routes'])}."
    if facts["is_imported"]:
        return  # The file that it was rebuilt from gives neither its plan nor how it checked IDs.
    if counts["counted"] < counts["needed"]:
        ending = "is closed, and has" if study.state == Study.State.CLOSED else "is still running, and has"
        yield f"The study {ending} {format_share(counts['counted'] / counts['needed'])} of its planned judgements."
    for each in facts["reused"]:
        yield f"The earlier study “{each['name']}”, with the same protocol, supplied {describe_readers(each)}."
    if counts["self_declared"]:
        share = format_share(counts["self_declared"] / counts["counted"])
        yield f"In {share} of the judgements the worker’s ID was self-declared, with no platform to vouch for it."
    if facts["approval"]:
        yield f"Ethics approval: {facts['approval'].rstrip('.')}."


def _by_route(routes: dict[str, int]) -> str:
    """Return the end of a sentence about the judgements, which says by which routes they came."""
    if not routes:
        return ""
    if len(routes) == 1:
        return f", collected {worker_routes()[next(iter(routes))].phrase}"
    return ": " + listed([f"{count:,} {worker_routes()[route].phrase}" for route, count in routes.items()])


def _pay(facts: Facts, page: str) -> Iterator[str]:
    for each in facts["pay"]:
        unit = f"a block of up to {counted(each['block'], page)}" if each["block"] else "a judgement"
        sentence = f"On {each['platform']}, we paid {format_money(each['reward_cents'], each['currency'])} for {unit}"
        if each["hourly_cents"]:
            sentence += f", or {format_money(each['hourly_cents'], each['currency'])} an hour at the median time"
        if each["masters"]:
            sentence += ", to Masters only"
        yield f"{sentence}."
    if facts["pay"] and facts["lay_only"]:
        yield "Paid workers who reported medical training were screened out."


def _exclusions(facts: Facts, left_out: int) -> Iterator[str]:
    if facts["checks"]:
        yield f"Workers answered {counted(facts['checks'], 'attention check')}, which are no part of the results."
    if facts["exclusions"]:
        reasons = [f"{counted(count, 'worker')} {_CAUSES[cause]}" for cause, count in facts["exclusions"].items()]
        yield f"We excluded {listed(reasons)}, and with them {counted(left_out, 'judgement')}."
    elif not facts["is_imported"]:
        yield "No worker was excluded."
    if erased := facts["withdrawals"] - facts["not_erased"]:
        yield f"{counted(erased, 'worker')} withdrew, and their answers were erased."
    if facts["not_erased"]:
        yield (
            f"{counted(facts['not_erased'], 'worker')} withdrew from one of these studies only, and the answers given "
            "there were erased."
        )


def _agreement(figures: Reliability) -> Iterator[str]:
    if figures["krippendorff_alpha"] is not None:
        alpha, kappa = format_gain(figures["krippendorff_alpha"]), format_gain(figures["fleiss_kappa"])
        yield f"Agreement on the four answers was Krippendorff’s α = {alpha} and Fleiss’ κ = {kappa}."
    if figures["split_half"] is not None:
        yield f"The split-half reliability of a pair’s mean was {format_gain(figures['split_half'])}."
    if figures["side_bias_ci"]:
        bias, interval = format_gain(figures["side_bias"]), format_interval(figures["side_bias_ci"])
        yield f"Showing a text as A changed its gain by {bias} (95% interval {interval})."


def _analysis(study: Study, facts: Facts, results: DescribedResults) -> Iterator[str]:
    if results["head_to_head"]:
        yield "We report win rates, with a tie as half a win."
    else:
        measure = (
            "Simplification Gain" if study.finding_word == EASIER else "a gain, computed as Simplification Gain is"
        )
        yield (
            f"We report {measure} (Moramarco et al., 2021): the share of judgements for the rewrite less that "
            "for the original, over all texts, the unchanged ones included."
        )
    looks = ", and allow for every look" if results["stopped"] is not None else ""
    unit = "document" if results["documents"] else "original"
    yield f"The 95% intervals and the paired t tests use a variance clustered by {unit} and by worker{looks}."
    if results["stopped"] is not None:
        yield "Tests against the original have Holm’s correction."
    elif len(results["ranking"]["against_zero"]) > 1:
        yield "Tests between systems, and separately those against the original, have Holm’s correction."
    if "questions" in results:
        yield "The further questions cover only the pairs that were shown, and so no unchanged or identical output."
        yield from analysis_of_answers(results["questions"])
    yield from judge_methods(study, results.get("model_judges", []))
    yield f"The analysis used laymaker-eval {facts['version']}."


def analysis_of_answers(figures: Figures) -> Iterator[str]:
    """Yield the sentences that say how a ranking, ratings or comprehension answers were analysed."""
    for family in FAMILIES.values():
        yield from family.methods(figures)


def different_workers(count: int) -> str:
    """Return the phrase for how many Workers get each page, which calls them different only if there are several."""
    return "one worker" if count == 1 else counted(count, "different worker")
