"""A Project’s own wording of the readers’ and reviewers’ pages, which is uploaded as a table of strings."""
