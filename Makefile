PYTHON ?= python3
BIN := .venv/bin
# Extra requirements for the checks, such as the lowest supported NumPy.
PINS ?=

.PHONY: demo test pytest bench

demo: .venv/installed
	@for example in examples/coin.toml examples/fair-or-favoured-*.toml; do \
		$(BIN)/bayesbox run $$example && echo || exit 1; \
	done

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build
	$(MAKE) --no-print-directory pytest

pytest: .venv/installed-dev
	$(BIN)/pytest -q -n auto

bench: .venv/installed-dev .venv/installed-bench
	$(BIN)/python -m benchmarks
	$(BIN)/python -m tests.analyses.sweep 1000

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]" $(PINS)
	@touch $@
