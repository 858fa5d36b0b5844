"""Parallel corpora: aligning professional documents with their lay versions, and putting the Links to review."""
