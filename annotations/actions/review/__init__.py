"""Expert review: every write."""
