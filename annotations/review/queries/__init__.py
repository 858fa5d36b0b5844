"""The reads of expert review: what a Reviewer may see, and what researchers learn from the answers."""
