"""The pages of expert review: the Reviewer's own, and those for the Project's members."""
