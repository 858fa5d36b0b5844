"""The form for a draft Study's Settings."""

from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

from django import forms
from django.http import QueryDict

from annotations.core.forms import SettingsForm, field_for
from annotations.models import Dataset, Study
from annotations.studies.configuring import our_texts, unused_settings
from annotations.studies.designs import DESIGNS
from annotations.studies.operations import (
    CLEANUP,
    DESIGN,
    QUESTIONS,
    REUSE,
    SECTIONS,
    SET_UP,
    STORED_SETTINGS,
    SYSTEMS,
    TERMS,
)
from annotations.studies.reuse import describe_donor, possible_donors


class Section(NamedTuple):
    heading: str
    fields: list[forms.BoundField]
    is_open: bool


class StudyForm(SettingsForm):
    """The Settings of a new Study of `dataset`, or of the draft `study`, that apply to one Design.

    That is the Design which the form sent, or else `design`, or else the draft's own.
    """

    design = field_for(DESIGN, widget=forms.HiddenInput)

    def __init__(
        self, data: QueryDict | None, *, dataset: Dataset, study: Study | None = None, design: str = ""
    ) -> None:
        before = study or Study(project_id=dataset.project_id, dataset=dataset, language=dataset.language)
        wanted = data.get("design", design) if data else design
        self.chosen = DESIGNS.get(wanted, DESIGNS[before.design])
        labels = dict(TERMS[self.chosen.name].labels)
        unused = {*unused_settings(self.chosen), CLEANUP.name}  # The preview has a button for the clean-up.
        self.settings = [
            replace(each, label=labels.get(each.name, each.label))
            for each in SET_UP.settings
            if each.name not in unused
        ]
        systems = list(dataset.systems.filter(ready=True))
        initial: dict[str, Any]
        if study:
            initial = {name: getattr(study, name) for name in STORED_SETTINGS}
            initial["systems"] = [system.name for system in study.systems.all()]
            initial["reuse"] = [each.pk for each in study.reuse.all()]
        else:
            run_on_all = [each.name for each in systems if each.run_on is None]
            # A second Study of a Dataset gets its Design's name too, so that a list tells the two apart.
            is_taken = dataset.studies.filter(name=dataset.name).exists()
            name = f"{dataset.name[:180]}, {self.chosen.name}" if is_taken else dataset.name
            initial = {"name": name, "systems": run_on_all}
        if not study or study.design != self.chosen.name:
            initial |= self.chosen.usual_settings
        self.dropped_questions = len(before.questions) if QUESTIONS.name in unused else 0
        self._ours = self._our_texts(before)
        super().__init__(data, initial=initial | self._ours | {"design": self.chosen.name})
        names = {each.name: each.name for each in systems}
        self.fields["systems"] = field_for(replace(SYSTEMS, choices=names, required=True))
        donors = {
            str(each.pk): f"{each.name}, closed on {each.closed_at:%Y-%m-%d}: {describe_donor(each)}"
            for each in possible_donors().filter(language=dataset.language, simulated=bool(study and study.simulated))
        }
        if REUSE.name in self.fields:
            self.fields["reuse"] = field_for(replace(REUSE, choices=donors))
        self._hidden = {DESIGN.name} if donors else {DESIGN.name, REUSE.name}

    def propose(self, query: QueryDict) -> None:
        """Start with the settings that the planner put into the page's address. Nothing is saved until it is sent."""
        for name in ("sample", "judges", "pairings", "no_text", "only_differing"):
            if name in query:
                self.initial[name] = query[name]

    def _our_texts(self, before: Study) -> dict[str, str]:
        """Return our wording for the chosen Design, of each text that the researcher has not written themselves."""
        after = copy(before)
        after.design = self.chosen.name
        ours = [name for name, text in our_texts(before).items() if not before.pk or getattr(before, name) == text]
        return {name: text for name, text in our_texts(after).items() if name in ours}

    def clean(self) -> dict[str, Any]:
        """Give None for a text that was left as ours or emptied, so that it follows the Design and the question."""
        given = super().clean()
        emptied = [name for name in self.chosen.wording(Study()) if name not in given]
        untouched = [name for name, text in self._ours.items() if given.get(name, "").replace("\r\n", "\n") == text]
        return given | dict.fromkeys([*emptied, *untouched])

    def sections(self) -> list[Section]:
        """Return the fields under their headings. A section starts unfolded if the user must look into it."""
        sections = []
        for heading, settings in SECTIONS.items():
            if fields := [self[each.name] for each in settings if each.name in self.fields.keys() - self._hidden]:
                reuses = REUSE in settings and bool(self[REUSE.name].value())
                sections.append(Section(heading, fields, is_open=bool(self.errors) or reuses))
        return sections
