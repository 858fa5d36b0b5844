"""Background work: Jobs are rows, cut into leased Chunks that are safe to run twice."""
