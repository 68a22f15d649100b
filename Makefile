PYTHON ?= python3
VERSION := $(shell cat .python-version)
UV := .venv-uv/bin/uv
BIN := .venv/bin
INSTALLED := .venv/.installed
PEERS := .venv-peers
DATA ?= ../shared/data

# Without bytecode, every command would compile its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test soak check fmt docs bench lock

run: $(INSTALLED)  ## Evaluate the bundled sample in ./tour
	test -f tour/ideation.toml || $(BIN)/ideation init tour
	$(BIN)/ideation run --workspace tour

test: $(INSTALLED)
	$(BIN)/pytest -q -n 2 --dist loadfile

soak: $(INSTALLED)  ## The tests that are too slow for CI
	$(BIN)/pytest -q -m soak

check: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy -p ideation_space_eval

fmt: $(INSTALLED)
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

docs: $(INSTALLED)  ## Rewrite the generated pages
	$(BIN)/python -m ideation_space_eval.publishing.docs

# Smaller sizes: make bench ENCODING="--papers 32" COLD="--papers 300". Each script's --help lists its own.
bench: $(INSTALLED) $(PEERS)/.installed  ## Time our work beside the peers', on an idle machine
	$(BIN)/python benchmarks/encoding.py $(DATA) $(ENCODING)
	$(BIN)/python benchmarks/search.py $(SEARCH)
	$(BIN)/python benchmarks/scoring.py $(SCORING)
	$(BIN)/python benchmarks/cold.py $(DATA) $(COLD)

lock: $(UV)  ## Pin the latest release of everything
	$(UV) pip compile --quiet --universal --upgrade --extra dev --no-header --no-annotate pyproject.toml -o requirements.lock

# Any Python can install uv, and uv finds or fetches the one in .python-version.
$(UV):
	$(PYTHON) -m venv .venv-uv
	.venv-uv/bin/pip install --quiet --constraint requirements.lock uv

# Only an environment of another Python is replaced, so that what a user has added to it stays.
$(BIN)/python$(VERSION): | $(UV)
	$(UV) venv --quiet --clear .venv

$(INSTALLED): pyproject.toml requirements.lock | $(UV) $(BIN)/python$(VERSION)
	$(UV) pip install --quiet --python .venv --constraint requirements.lock --editable ".[dev]"
	touch $@

$(PEERS)/.installed: benchmarks/peers.txt .python-version | $(UV)
	$(UV) venv --quiet --clear $(PEERS)
	$(UV) pip install --quiet --python $(PEERS) --requirements $<
	touch $@
