"""A Worker's pages: arriving and consenting, answering, and withdrawing."""
