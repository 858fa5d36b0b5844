"""Medical terms with their lay labels: loading, merging, storing and finding them in text."""
