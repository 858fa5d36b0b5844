"""Number, tense, word order and a/an. Where the neighbouring words leave doubt, a label is not offered."""
