"""The form for a draft Study's Settings."""

from dataclasses import replace
from typing import NamedTuple

from django import forms
from django.http import QueryDict

from annotations.core.forms import SettingsForm, field_for
from annotations.models import Dataset, Study
from annotations.studies.configuring import our_texts
from annotations.studies.operations import CLEANUP, REUSE, SECTIONS, SET_UP, STORED_SETTINGS, SYSTEMS
from annotations.studies.reuse import describe_donor, possible_donors


class Section(NamedTuple):
    heading: str
    fields: list[forms.BoundField]
    is_open: bool


class StudyForm(SettingsForm):
    """The Settings of a new Study of `dataset`, or of the draft `study`."""

    settings = [each for each in SET_UP.settings if each is not CLEANUP]  # The preview has a button for that one.

    def __init__(self, data: QueryDict | None, *, dataset: Dataset, study: Study | None = None) -> None:
        systems = list(dataset.systems.filter(ready=True))
        if study:
            initial = {name: getattr(study, name) for name in STORED_SETTINGS}
            initial["systems"] = [system.name for system in study.systems.all()]
            initial["reuse"] = [each.pk for each in study.reuse.all()]
        else:
            run_on_all = [each.name for each in systems if each.run_on is None]
            initial = {"name": dataset.name, "systems": run_on_all, **our_texts(Study(language=dataset.language))}
        super().__init__(data, initial=initial)
        names = {each.name: each.name for each in systems}
        self.fields["systems"] = field_for(replace(SYSTEMS, choices=names, required=True))
        donors = {
            str(each.pk): f"{each.name}, closed on {each.closed_at:%Y-%m-%d}: {describe_donor(each)}"
            for each in possible_donors().filter(language=dataset.language, simulated=bool(study and study.simulated))
        }
        self.fields["reuse"] = field_for(replace(REUSE, choices=donors))
        self._hidden = set() if donors else {REUSE.name}

    def sections(self) -> list[Section]:
        """Return the fields under their headings. A section starts unfolded if the user must look into it."""
        sections = []
        for heading, settings in SECTIONS.items():
            if fields := [self[each.name] for each in settings if each.name not in self._hidden]:
                reuses = REUSE in settings and bool(self[REUSE.name].value())
                sections.append(Section(heading, fields, is_open=bool(self.errors) or reuses))
        return sections
