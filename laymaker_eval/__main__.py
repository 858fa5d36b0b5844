from laymaker_eval.cli import main

main()
