"""Expert review: people label Outputs or Links, or write references, in Queues that a rubric gives its question."""
