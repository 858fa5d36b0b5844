"""What a Study found: its results, their analysis, its Pairs and exports, and the planner of a Study's size."""
