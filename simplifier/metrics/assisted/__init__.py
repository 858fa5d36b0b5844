"""A model as a judge beside people: what its predictions add to their answers, and how far it can be trusted.

`predicted` puts a study's answers and the predictions side by side. `results` and `trust` compute from that,
and `records` does it all for tables of answers.
"""
