PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint resolve messages setup cpu-only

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

resolve: .venv/.dev-installed
	.ci/resolve

# Run it after changing what workers read, translate the new entries, and run it again. Needs gettext.
messages: setup
	$(BIN)/python manage.py makemessages --all --add-location file --no-obsolete --no-wrap -i .venv -i tests
	$(BIN)/python manage.py compilemessages -i .venv

setup: .venv/.installed

# On Linux, run this before the first `make run` to do without the gigabytes of packages for NVIDIA's GPUs.
cpu-only:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --no-deps --index-url https://download.pytorch.org/whl/cpu "$$(grep '^torch==' requirements.txt)"

.venv/.installed: requirements.txt constraints.txt pyproject.toml
	$(PYTHON) -m venv .venv
	@echo "Installing into .venv; the first time takes a few minutes." >&2
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/.dev-installed: requirements-dev.txt .venv/.installed
	$(BIN)/pip install --quiet -r requirements-dev.txt
	touch $@
