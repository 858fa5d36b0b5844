PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint messages setup

run: setup
	$(BIN)/laymaker serve --demo $(if $(PORT),--port $(PORT))

# The tests start the command hundreds of times, and each start would compile the source if Python may not cache it.
# There is one process more than the usual two cores, because browser tests spend much of their time waiting.
test: .venv/.dev-installed
	$(BIN)/python -m compileall -q annotations laymaker_eval simplifier
	OMP_NUM_THREADS=1 $(BIN)/pytest -n 3 --dist worksteal $(ARGS)

lint: .venv/.dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	LAYMAKER_HOME=.mypy_cache/home $(BIN)/mypy
	LAYMAKER_HOME=.mypy_cache/home $(BIN)/python manage.py makemigrations --check --dry-run
	$(BIN)/lint-imports --no-logo
	$(BIN)/python -c 'from benchmarks.__main__ import NAMES, load; [load(name) for name in NAMES]'

# Run it after changing what workers read, translate the new entries, and run it again. Needs gettext.
messages: setup
	$(BIN)/python manage.py makemessages --all --add-location file --no-obsolete --no-wrap -i .venv -i tests
	$(BIN)/python manage.py compilemessages -i .venv

setup: .venv/.installed

.venv/.installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes." >&2
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.dev-installed: requirements-dev.txt .venv/.installed
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
