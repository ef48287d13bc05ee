PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run demo bench faults test test-postgres lint install lock

run: $(INSTALLED)
	$(BIN)/python manage.py serve $(ARGS)

demo: $(INSTALLED)
	$(BIN)/python -m tools.demo $(ARGS)

bench: $(INSTALLED)
	$(BIN)/python -m tools.bench $(ARGS)

faults: $(INSTALLED)
	$(BIN)/python -m tools.faults $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

test-postgres: $(INSTALLED)
	tools/with_postgres.sh $(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile $(ARGS)

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

install: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.txt uv
	$(BIN)/python -m uv pip install --quiet --compile-bytecode -r requirements.txt --editable .
	touch $@

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .venv/lock
	.venv/lock/bin/pip install --quiet '.[dev]'
	.venv/lock/bin/pip freeze --exclude cliq-hub > requirements.txt
	rm -r .venv/lock
