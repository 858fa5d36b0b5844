"""Every write of expert review."""
