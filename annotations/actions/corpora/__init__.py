"""Parallel corpora: every write."""
