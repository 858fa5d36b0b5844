"""A Dataset's scorecard: for each System, whether it is easier, is understood and keeps the facts.

`card` puts it together from what `studies` and `reviews` read. `findings` says it in words, `showing` lays it out as
tables and a figure, and `page` adds the links of a member's page.
"""
