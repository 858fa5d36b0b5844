"""Expert review: queues, items and reviews."""
