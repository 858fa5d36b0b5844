"""Tables and figures by their file names, such as gain.tex and gain.pdf."""

from collections.abc import Sequence

from annotations.files.grid import shortened
from annotations.files.sheets import TABLE_FORMATS
from annotations.results.result_files import FIGURE_FORMATS, draw_figures, figure_titles
from annotations.results.sheets import Results, result_sheets
from simplifier.errors import InputError


def result_filenames(results: Results) -> list[str]:
    kinds = ((result_sheets(results), TABLE_FORMATS), (figure_titles(results), FIGURE_FORMATS))
    return [f"{key}.{format}" for keys, formats in kinds for key in keys for format in formats]


def result_files(results: Results, filenames: Sequence[str] | None = None) -> dict[str, bytes]:
    """None names them all."""
    available = result_filenames(results)
    if unknown := [name for name in filenames or () if name not in available]:
        raise InputError(f"These results have no table or figure named {shortened(unknown[0])}.")
    sheets, tables, figures = result_sheets(results), {}, []
    for name in available if filenames is None else filenames:
        key, _, format = name.partition(".")
        if format in TABLE_FORMATS:
            tables[name] = TABLE_FORMATS[format](sheets[key])
        else:
            figures.append(name)
    return tables | draw_figures(results, figures)
