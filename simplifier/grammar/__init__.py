"""Fit labels into the place of a term, or decline to where they can't be made to fit."""
