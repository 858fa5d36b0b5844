"""English grammar for labels: number, tense, word order and a/an. Where there is doubt, a label is not offered."""
