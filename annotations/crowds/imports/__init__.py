"""Importing judgements that were collected elsewhere."""
