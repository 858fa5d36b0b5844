"""`python -m laymaker_eval`, which is the `laymaker` command."""

from laymaker_eval.cli import main

main()
