"""One plain line for each term that stays in a text. The glossary is model-written and not clinically validated."""
