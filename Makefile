PYTHON ?= python3
BIN := .venv/bin
# The transformer stage is tested when torch is there: `make test EXTRAS=dev,neural`.
EXTRAS ?= dev
comma := ,
DEVELOPMENT := .venv/installed-$(subst $(comma),-,$(EXTRAS))

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/fatwa-router demo

test: $(DEVELOPMENT)
	$(BIN)/pytest --numprocesses 3 --dist loadfile

lint: $(DEVELOPMENT)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(DEVELOPMENT): pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[$(EXTRAS)]'
	touch $@
