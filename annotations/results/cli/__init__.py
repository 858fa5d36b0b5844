"""The commands for results: `files` has those that need no database, and `stored` those that read a Study."""
