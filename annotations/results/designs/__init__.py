"""The results that rest on Showings: rankings, ratings, comprehension, and the own Questions of any Study."""
