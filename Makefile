PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)

# Without kept bytecode, every command that a test starts would compile all that it imports.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test lint apps adapter reasoner system python

demo: system .venv/.core
	$(BIN)/rci bench demo

# Tests also wait, so three workers keep two cores busy. Spare threads would only spin.
SPARING := OPENBLAS_NUM_THREADS=1 GOMP_SPINCOUNT=300
test: system .venv/.all
	$(SPARING) $(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder --quiet

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno lint --quiet
	DENO_NO_UPDATE_CHECK=1 $(BIN)/deno check --quiet rci_agent/browser/js/*.js rci_agent/browser/js/*/*.js

# The applications that `rci bench apps` runs, apart from the project's own packages.
RCI_APPS ?= .apps
apps: system .venv/.core $(RCI_APPS)/.installed

$(RCI_APPS)/.installed: envs/apps/requirements.txt | python
	$(PYTHON) -m venv $(RCI_APPS)
	$(RCI_APPS)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	@touch $@

# Rebuilds the shipped reader and picker from nothing, in about 155 minutes on one core. It resumes after a kill.
# The picker learns on the practice pages, which need npm and the applications.
BUILD ?= build
ADAPTER ?= rci_agent/models/adapter
RECIPE := PYTHONPATH=benchmarks OMP_NUM_THREADS=1 RCI_APPS=$(abspath $(RCI_APPS)) $(BIN)/python -m
adapter: system .venv/.all apps
	$(RECIPE) keyless.train_reader $(BUILD)/reader.safetensors
	$(RECIPE) keyless.capture $(BUILD)/pages
	$(RECIPE) keyless.train_picker $(BUILD)/pages $(BUILD)/picker.safetensors
	cp $(BUILD)/reader.safetensors $(BUILD)/picker.safetensors $(ADAPTER)/

# Trains a reasoner from nothing: a round on the teachers' episodes, then one on what it still fails.
# It resumes after a kill, and should take three to six hours on two cores.
TOKENS_1 ?= 4000000
TOKENS_2 ?= 800000
TRIAL ?= rci54
reasoner: system .venv/.all
	$(BIN)/python benchmarks/demonstrate.py --out $(BUILD)/data-1 --tokens $(TOKENS_1) --workers 3
	$(BIN)/rci tune $(BUILD)/data-1 --out $(BUILD)/adapter-1
	$(BIN)/rci bench $(TRIAL) --adapter $(BUILD)/adapter-1 --episodes 2 --seed 300000 --out $(BUILD)/trial --no-narrate
	$(BIN)/python benchmarks/demonstrate.py --out $(BUILD)/data-2 --tokens $(TOKENS_2) --workers 3 --seed 400000 --after $(BUILD)/trial
	$(BIN)/rci tune $(BUILD)/data-2 --from $(BUILD)/adapter-1 --out $(BUILD)/adapter-2 --learning-rate 0.0008
	cp -R $(addprefix $(BUILD)/adapter-2/,adapter.json adapter.safetensors prompts) $(ADAPTER)/

# A Chrome that works is used as it is. Without apt, Selenium Manager fetches whatever is missing.
system: python
	@missing=$$($(PYTHON) -B -c 'from rci_agent.browser.chrome.finding import *; print(*missing_packages())'); \
	command -v bwrap >/dev/null || missing="$$missing bubblewrap"; \
	command -v git >/dev/null || missing="$$missing git"; \
	if command -v dpkg >/dev/null; then for package in libgomp1 python3; do \
		dpkg -s $$package >/dev/null 2>&1 || missing="$$missing $$package"; done; fi; \
	if [ -n "$$missing" ] && command -v apt-get >/dev/null; then \
		echo "Installing $$missing"; \
		$(SUDO) apt-get update -qq; \
		for package in $$missing; do \
			$(SUDO) env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq $$package >/dev/null \
				|| echo "Could not install $$package; \`$(BIN)/rci doctor\` says what is still missing."; \
		done; \
	fi

python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Python 3.11 or newer is needed: set PYTHON")'

$(BIN)/pip: | python
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	@touch $@

# Most of the extras' modules are never imported, so each is compiled when it first is.
.venv/.all: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[dev,experts,ray,tune,web]' --no-compile
	$(BIN)/python -c 'import rci_agent.api, rci_agent.models.remote, torch'
	@touch $@ .venv/.core
