"""Links between the sentences of a professional document and those of its lay version.

from simplifier import Aligner

Aligner().align(["Dyspnea is common."], ["Keep it cold.", "Many people feel short of breath."])
"""
