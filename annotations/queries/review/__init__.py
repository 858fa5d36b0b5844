"""Expert review: reads that compute."""
