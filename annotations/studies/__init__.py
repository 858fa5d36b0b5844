"""Studies: setting one up, laying out its Pairs and Seats, and taking it from draft to closed."""
