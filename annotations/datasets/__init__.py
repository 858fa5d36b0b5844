"""Datasets and their Systems: importing texts, running the simplifier on them, and scoring the outputs."""
