UV := .tools/bin/uv
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q -n 2 --dist loadfile --no-loadscope-reorder
DEMO := .demo
# The sources that a lookup and a match draw on most. The others would nearly double its time.
DEMO_SOURCES := irs_bmf bmf_unified address_crosswalk efile_header schedi efile_related f1023ez \
	e_postcard revocations pub78
SCALE ?= 0.01

.PHONY: help setup demo test test-quick lint bench docs

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## /{printf "%-10s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

$(UV):
	python3 -m venv .tools
	.tools/bin/pip install --quiet uv==0.14.0

setup: $(UV) ## Install the locked environment in .venv
	$(UV) sync --quiet --locked --all-extras
	$(BIN)/python -m compileall -q matchdb_assets

demo: export MATCHDB_DATA = $(DEMO)
demo: setup ## Build a release from a generated upstream, look an EIN up, and match a list
	rm -rf $(DEMO)
	$(BIN)/matchdb init --sample $(DEMO_SOURCES:%=--source %)
	$(BIN)/matchdb release
	$(BIN)/matchdb lookup $$($(BIN)/matchdb sql "SELECT min(ein) FROM name WHERE variant_class = 'former'" | tail -n 1)
	$(BIN)/matchdb match $(DEMO)/upstream/_truth/demo.csv -o $(DEMO)/matched.csv --report $(DEMO)/review.html

node_modules: package-lock.json
	npm ci --silent
	touch $@

test: setup ## Run the tests; those of the scripts need Node.js 20, and those in a browser Chromium
	@if command -v npm >/dev/null; then npm test; else echo "No npm: the scripts' tests are skipped."; fi
	$(PYTEST) --durations 15

# The tests that build no sample and start no server.
QUICK := core/test_engine.py core/test_text.py normalizer/test_names.py lists/test_read.py \
	store/test_staleness.py store/test_runner.py matching/test_decisions.py \
	matching/test_everyday_names.py persons/test_names.py plans/test_building.py \
	references/test_spec.py

test-quick: setup ## Run the tests that need no release, in under a minute
	$(PYTEST) $(QUICK:%=matchdb_assets_tests/%)

lint: setup node_modules ## Check style, types and the direction of imports; needs Node.js 20
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run lint

bench: setup ## Time each stage of a release; SCALE=1 is national size
	$(BIN)/python -m benchmarks.release --scale $(SCALE)

docs: setup ## Write the data dictionary from the table declarations
	$(BIN)/python -m matchdb_assets.dictionary > docs/query/dictionary.md

.PHONY: workers test-slow

workers: setup ## Run Redis and two Celery workers on loopback, for $MATCHDB_DATA
	$(BIN)/python -m tools.loopback

test-slow: setup ## Run the soak, browser, Celery, real S3 and kill -9 tests; see docs/code/testing.md
	$(PYTEST) -m slow --durations 15
