"""Parallel corpora: reads that compute."""
