"""Medical text simplification and its metrics, usable without Django."""
