# make run [DATA=folder] [METHODS=a,b|all] [MINUTES=n] [WORKSPACE=folder]

PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: run test test-slow lint install

run: $(INSTALLED)
	@$(BIN)/weftscan run $(if $(DATA),"$(patsubst ~/%,$(HOME)/%,$(DATA))") $(if $(METHODS),--methods "$(METHODS)") \
		$(if $(MINUTES),--minutes "$(MINUTES)") $(if $(WORKSPACE),--workspace "$(WORKSPACE)")
	@test -n "$$VIRTUAL_ENV" || echo "(First: source $(BIN)/activate)" >&2

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile

test-slow: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile -m slow

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("weftscan needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@
