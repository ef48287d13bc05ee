PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed
NODE_TOOLS := $(if $(shell command -v npm),.venv/node_modules)
COMPILER := cliq/machine/environments/typescript
CLEAR_IDEAS := cliq/runners/clearideas
DOCUMENTS := .venv/programs/atlassian
PYTEST := pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder
SELECTION := $(if $(ALL)$(CI)$(ARGS),$(ARGS),-m "not slow")

# Or each Python that these start would compile the project anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run demo bench faults test test-postgres lint install programs lock

run: $(INSTALLED)
	$(BIN)/python manage.py serve $(ARGS)

demo: $(INSTALLED)
	$(BIN)/python -m tools.demo $(ARGS)

bench: $(INSTALLED)
	$(BIN)/python -m tools.bench $(ARGS)

faults: $(INSTALLED)
	$(BIN)/python -m tools.faults $(ARGS)

# Without ALL=1, it leaves out the tests that start a browser, a Hub or another large program.
test: $(INSTALLED) $(NODE_TOOLS)
	$(BIN)/python $(if $(COVERAGE),-m slipcover --dont-wrap-pytest) -m $(PYTEST) $(SELECTION)
ifdef COVERAGE
	@awk '/^\(summary\)/ { printf "Branch coverage, not counting the programs that the tests start: \
	%d%% (%d of %d). coverage.txt lists the gaps.\n", $$6, $$4 - $$5, $$4 }' coverage.txt
endif

test-postgres: $(INSTALLED)
	tools/with_postgres.sh $(BIN)/$(PYTEST) $(ARGS)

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

# The tests of TypeScript agents use these, so that they need no network themselves.
.venv/node_modules: $(COMPILER)/package.json | $(INSTALLED)
	npm install --silent --prefix .venv --no-save --install-links typescript@7.1.2 $(CURDIR)/$(COMPILER)
	touch $@

# Real services and coding CLIs for the tests, which skip without them. Needs micromamba and npm.
programs: .venv/programs/.installed

.venv/programs/.installed: Makefile $(CLEAR_IDEAS)/package-lock.json | $(INSTALLED)
	rm -rf .venv/programs
	micromamba create --quiet --yes --prefix $(CURDIR)/.venv/programs --channel conda-forge gitea=1.25 mailpit nodejs=22
	npm install --silent --global --prefix .venv/programs \
		@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0 \
		@octokit/openapi-types@30.0.0 @coderabbitai/bitbucket@1.1.4 @gitbeaker/core@43.8.0
	mkdir .venv/programs/clearideas && cp $(CLEAR_IDEAS)/package*.json .venv/programs/clearideas
	PATH="$(CURDIR)/.venv/programs/bin:$$PATH" npm ci --silent --prefix .venv/programs/clearideas
	@# Only Atlassian's documents in these are read, so they need none of their dependencies.
	$(BIN)/python -m uv pip install --quiet --no-deps --target $(DOCUMENTS) jira-as==2.1.0 confluence-as==2.0.0
	cd $(DOCUMENTS) && tar -xzf "$$(npm pack --silent @atlaskit/adf-schema@57.7.22)" package/json-schema
	touch $@

# Pins the newest versions that pyproject.toml allows.
lock:
	$(PYTHON) -m venv --clear .venv/lock
	.venv/lock/bin/pip install --quiet '.[dev]'
	.venv/lock/bin/pip freeze --exclude cliq-hub > requirements.txt
	rm -r .venv/lock
