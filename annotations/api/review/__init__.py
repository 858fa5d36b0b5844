"""Expert review: the API."""
