"""The analysis and the planning of comparisons, ratings and comprehension tests, from one record for each answer."""
