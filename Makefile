PYTHON ?= python3
BIN := .venv/bin
SHARED ?= ../shared
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt
# Quick tests that reach each library.
OLDEST_TESTS ?= -m "not slow" workbench tests/test_version.py tests/corpus/test_formats.py tests/corpus/test_manifests.py \
	tests/exploration/test_accepting.py tests/extraction/test_against_extruct.py tests/fetch/test_proxy.py \
	tests/corpus/test_workbooks.py tests/running/test_notify.py tests/store/test_reading.py

.PHONY: demo test test-quick lint bench oldest constraints

demo: .venv/runnable
	$(BIN)/workbench demo

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

test-quick: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m "not slow"

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

bench: .venv/installed
	$(BIN)/python -m benchmarks.accuracy $(SHARED)
	$(BIN)/python -m benchmarks.speed $(SHARED)
	$(BIN)/python -m benchmarks.growth
	$(BIN)/python -m benchmarks.ingest $(SHARED)
	$(BIN)/python -m benchmarks.reprocess $(SHARED)
	$(BIN)/python -m benchmarks.startup
	$(BIN)/python -m benchmarks.report
	$(BIN)/python -m benchmarks.scale
	$(BIN)/python -m benchmarks.faults
	$(BIN)/python -m benchmarks.alerts $(SHARED)

# A user's install outside the checkout, at the lower bounds: first the package alone, then with its extras.
oldest: .venv/installed
	set -e; place=$$(mktemp -d); trap 'rm -rf "$$place"' EXIT; \
	sed '/^dev = /,$$d' pyproject.toml | grep -oE '[a-z0-9-]+(\[[a-z]+\])?>=[0-9.]+' | sed 's/>=/==/' > "$$place/bounds"; \
	$(BIN)/uv venv --quiet --python $(PYTHON) "$$place/venv"; \
	$(BIN)/uv pip install --quiet --python "$$place/venv" -c "$$place/bounds" .; \
	(cd "$$place" && venv/bin/workbench demo); \
	$(BIN)/uv pip install --quiet --python "$$place/venv" -r "$$place/bounds" pytest hypothesis zstandard openpyxl; \
	"$$place/venv/bin/python" -m pytest --quiet -p no:cacheprovider $(OLDEST_TESTS)

.venv/runnable: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	touch $@

.venv/installed: .venv/runnable
	$(INSTALL) -e '.[dev]'
	touch $@

constraints: .venv/installed
	$(BIN)/pip freeze --exclude-editable > constraints.txt
