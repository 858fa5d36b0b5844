"""Expert review: pages."""
