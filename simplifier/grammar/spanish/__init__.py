"""Gender and number."""
