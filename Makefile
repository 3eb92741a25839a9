PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed
PACKAGES := eval formats integrations serve themes training

.PHONY: demo test lint format

demo: $(INSTALLED)
	$(BIN)/hybridmatch extract docs/example.txt

test: $(INSTALLED)
	$(BIN)/pytest

# mypy must see the root under the package's name, whatever the checkout is called.
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	links=$$(mktemp -d) && trap 'rm -r "$$links"' EXIT && mkdir "$$links/hybridmatch" && \
	ln -s "$(CURDIR)"/*.py $(PACKAGES:%="$(CURDIR)/%") "$$links/hybridmatch" && \
	ln -s "$(CURDIR)/cli" "$$links/hybridmatch_cli" && cd "$$links" && \
	"$(CURDIR)/$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" --cache-dir "$(CURDIR)/.mypy_cache" hybridmatch hybridmatch_cli

format: $(INSTALLED)
	$(BIN)/ruff check --fix .
	$(BIN)/ruff format .

$(INSTALLED): setup.cfg constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[train,serve,llm,bertopic,notebook,spacy,spark,dev]'
	touch $@
