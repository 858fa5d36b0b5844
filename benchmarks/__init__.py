"""`python -m benchmarks NAME` prints its figures last, and exits 1 if a target is missed."""
