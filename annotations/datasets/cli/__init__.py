"""The commands for datasets, the simplifier and its vocabularies."""
