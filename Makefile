PYTHON ?= python3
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

lock:  ## Pin what is installed now. A local label such as +cpu would hold on one platform only.
	$(BIN)/uv pip freeze --python $(BIN)/python --exclude-editable | sed 's/+.*//' > requirements.lock

# pip takes PyTorch, so that its own settings can choose a CPU build. uv is much quicker for the rest.
$(INSTALLED): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --no-deps --constraint requirements.lock torch uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --constraint requirements.lock --editable ".[dev]"
	touch $@

$(PEERS)/.installed: benchmarks/peers.txt | $(INSTALLED)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(PEERS)
	$(BIN)/pip --python $(PEERS) install --quiet --no-compile --no-deps --constraint requirements.lock torch
	$(BIN)/uv pip install --quiet --python $(PEERS) --requirements $<
	touch $@
