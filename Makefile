# Each target sets up what it needs in .venv. Only Python 3.14 or later is assumed.
PYTHON ?= python3
BIN := .venv/bin
SAMPLE := corpora/sample

.PHONY: demo test lint

demo: .venv/.ja
	$(BIN)/smt train $(SAMPLE)/train.ja $(SAMPLE)/train.en --dev $(SAMPLE)/dev.ja $(SAMPLE)/dev.en -o build/demo
	$(BIN)/smt decode build/demo corpora/demo.ja > build/demo.en
	@paste corpora/demo.ja build/demo.en
	$(BIN)/smt decode build/demo $(SAMPLE)/test.ja > build/test.en
	$(BIN)/smt evaluate build/test.en $(SAMPLE)/test.en

# A file stays in one process, so that its models are trained once.
test: .venv/.dev
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile $(TESTS)

# What mypy infers can depend on the order of its sets, so its hash seed is fixed.
lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PYTHONHASHSEED=1 $(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

# An editable install copies corpora/, so a change there installs again.
.venv/.ja: EXTRAS := ja
.venv/.dev: EXTRAS := ja,dev
.venv/.ja .venv/.dev: pyproject.toml corpora/catalogue.toml $(wildcard $(SAMPLE)/*) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$(EXTRAS)]"
	@touch $@
