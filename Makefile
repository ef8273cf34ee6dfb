# Each target works alone on a fresh clone, with only Python and make.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The tests start Python hundreds of times, and should not compile the source each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: certify quick test lint current check faults floors mutants matrix bench windows

certify: $(VENV)/installed
	$(BIN)/tokcert run reference --level exact --jobs 2

quick: $(VENV)/installed
	$(BIN)/pytest -q -n auto --dist worksteal -m "not slow"

test: $(VENV)/installed
	$(BIN)/pytest -q -n auto --dist worksteal

lint: $(VENV)/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

current: $(VENV)/installed
	rm -rf build/oracles && mkdir -p build && cp -R oracles build/oracles
	$(BIN)/tokcert generate --out build/oracles
	diff --recursive --brief oracles build/oracles

check: $(VENV)/installed
	$(BIN)/tokcert adr check
	$(BIN)/tokcert generate --check

faults: $(VENV)/installed
	$(BIN)/tokcert faults

floors: $(VENV)/installed
	$(BIN)/python -m pip install --quiet uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/floors
	$(BIN)/uv pip install --quiet --python build/floors --resolution lowest-direct --editable '.[generate]'
	build/floors/bin/tokcert run reference --profile bert --select 'bert/*' --html build/floors/report.html
	build/floors/bin/tokcert compare --model mistral-v1 --fuzz 200 sentencepiece
	build/floors/bin/tokcert adr check
	build/floors/bin/pytest -q conformance/tests/test_pytest_plugin.py conformance/tests/test_known_failures.py generator/tests/test_servers.py generator/tests/test_hub.py

mutants: $(VENV)/installed
	$(BIN)/python -m pip install --quiet --editable '.[mutate]'
	$(BIN)/python -m tokcert_tools.mutation $(ARGS)

matrix: $(VENV)/installed
	$(BIN)/python -m tokcert_tools.ports

bench: $(VENV)/installed
	$(BIN)/python -m tokcert_tools.bench

windows: $(VENV)/installed
	bash tools/windows/prepare.sh $(abspath $(BIN))/python

$(VENV)/installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable '.[generate,dev]'
	touch $@
