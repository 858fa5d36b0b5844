"""What our own pages show besides Pairs."""
