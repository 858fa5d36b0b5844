"""Every write to a Dataset, its Systems and a Project's terms."""
