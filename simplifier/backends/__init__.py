"""Language models: the only place that imports torch."""
