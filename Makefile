PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

# The notebooks' kernel is looked up on the path.
export PATH := $(CURDIR)/$(BIN):$(PATH)

.PHONY: demo test lint lab bench refresh

demo: $(READY)  ## Write the report for the bundled family chat
	$(BIN)/harness report --out out/report.html

test: $(READY)  ## Run the tests, and the notebooks under nbval
	$(BIN)/pytest --nbval --nbval-current-env --numprocesses auto --maxprocesses 4 --dist loadscope

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict harness

lab: $(READY)  ## Open the notebooks
	$(BIN)/jupyter lab notebooks

bench: $(READY) .tools/chat-miner  ## Measure the ratios in docs/performance.md
	$(BIN)/python -m benchmarks

refresh: $(READY)  ## Rewrite the committed notebook outputs and example report, after an intended change
	$(BIN)/python scripts/refresh_notebooks.py
	$(BIN)/harness report --out reports/family.md

.tools/chat-miner: | $(READY)
	$(BIN)/python -m pip install --quiet --target $@ chat-miner

$(READY): pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or later is needed. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
