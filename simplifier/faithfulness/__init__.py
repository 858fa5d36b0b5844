"""The check of whether a rewrite keeps its original's facts, for sentences and whole documents."""
