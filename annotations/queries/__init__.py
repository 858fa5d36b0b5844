"""Every read that computes."""
