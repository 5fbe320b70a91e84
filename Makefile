# BPY picks the Blender wheel: 4.5 runs on Python 3.11, 5.2 and 5.3 on Python 3.13.
find_python = $(shell for python in python$(1) "$$(pyenv prefix $(1) 2>/dev/null)/bin/python"; do \
	"$$python" -c '' 2>/dev/null && echo "$$python" && break; done)
BPY ?= $(if $(call find_python,3.11),4.5,5.2)
PYTHON_VERSION = $(if $(filter 4.%,$(BPY)),3.11,3.13)
PYTHON ?= $(call find_python,$(PYTHON_VERSION))
VENVS ?= .venvs
BLENDER ?= blender

WHEEL := $(VENVS)/bpy-$(BPY)
LINT := $(VENVS)/lint
# Named after the pins' content, so that a fresh clone can reuse an environment.
READY := ready-$(firstword $(shell cksum pyproject.toml))

.PHONY: demo test test-blender test-window lint build bench pictures clean

demo: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m docs.scenes demo

test: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m pytest $(ARGS)

test-blender:
	$(BLENDER) -b --factory-startup --python-exit-code 1 --python tests/run.py -- $(ARGS)

test-window:
	tests/window/launch $(BLENDER) tests/window/run.py $(ARGS)

lint: $(LINT)/$(READY)
	$(LINT)/bin/ruff check .
	$(LINT)/bin/ruff format --check .
	$(LINT)/bin/mypy

build: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m tests.extension dist

bench: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m tests.benchmarks $(ARGS)

pictures: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m docs.scenes pictures $(ARGS)

clean:
	rm -rf build dist

$(VENVS)/%/$(READY):
	$(if $(PYTHON),,$(error Blender $(BPY) needs Python $(PYTHON_VERSION). Install it, or pass PYTHON=<path>))
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet 'pip>=25.1'
	$(@D)/bin/python -m pip install --quiet --group $(subst .,-,$*)
	touch $@
