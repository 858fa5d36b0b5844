"""Judging: how a Worker is admitted, is given Pairs, answers them, and is excluded or withdraws."""
