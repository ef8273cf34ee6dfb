# Each target works alone on a fresh clone, with only Python and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests start Python hundreds of times, and should not compile the source each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: certify test lint check faults mutants matrix bench

certify: $(VENV)/installed
	$(BIN)/tokcert run reference --level exact --jobs 2

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

check: $(VENV)/installed
	$(BIN)/tokcert adr check
	$(BIN)/tokcert generate --check

faults: $(VENV)/installed
	$(BIN)/tokcert faults

mutants: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable '.[mutate]'
	$(BIN)/python -m tokcert_tools.mutation $(ARGS)

matrix: $(VENV)/installed
	$(BIN)/python -m tokcert_tools.ports

bench: $(VENV)/installed
	$(BIN)/python -m tokcert_tools.bench

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[generate,dev]'
	touch $@
