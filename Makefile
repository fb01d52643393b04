PYTHON ?= python3
BIN := .venv/bin
# Extra requirements for the checks, such as the lowest supported NumPy.
PINS ?=

.PHONY: demo test bench

demo: .venv/installed
	@for example in examples/coin.toml examples/fair-or-favoured-*.toml; do \
		$(BIN)/bayesbox run $$example && echo || exit 1; \
	done

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/mkdocs build --quiet
	$(BIN)/pytest -q -n auto

bench: .venv/installed-dev .venv/installed-bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/pip install --quiet --editable ".[$*]" $(PINS)
	@touch $@
