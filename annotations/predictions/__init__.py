"""Models as judges: their Predictions, how far people bear them out, and the questions and facts that they suggest."""
