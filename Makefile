# BPY picks the Blender wheel: 4.5 runs on Python 3.11, 5.2 and 5.3 on Python 3.13.
find_python = $(shell for python in python$(1) "$$(pyenv prefix $(1) 2>/dev/null)/bin/python"; do \
	"$$python" -c '' 2>/dev/null && echo "$$python" && break; done)
BPY ?= $(if $(call find_python,3.11),4.5,5.2)
PYTHON_VERSION = $(if $(filter 4.%,$(BPY)),3.11,3.13)
PYTHON ?= $(call find_python,$(PYTHON_VERSION))
VENVS ?= .venvs
BLENDER ?= blender
# Godot 4. Empty leaves its tests out.
GODOT ?= $(firstword $(abspath $(wildcard ../shared/tools/godot)) godot)
export CHROMIUM ?= /usr/bin/chromium

WHEEL := $(VENVS)/bpy-$(BPY)
LINT := $(VENVS)/lint
WEB := $(abspath $(VENVS))/web
export NODE_PATH := $(WEB)/node_modules
# Named after the pins' content, so that a fresh clone can reuse an environment.
READY := ready-$(firstword $(shell cksum pyproject.toml))

.PHONY: demo test test-blender test-window test-engines engine-tools environment lint build bench pictures clean

demo: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m docs.scenes demo

test: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m pytest $(ARGS)

test-blender:
	$(BLENDER) -b --factory-startup --python-exit-code 1 --python tests/run.py -- $(ARGS)

test-window:
	tests/window/launch $(BLENDER) tests/window/run.py $(ARGS)

test-engines: $(WHEEL)/$(READY) engine-tools
	$(WHEEL)/bin/python -m pip install --quiet --group engines
	$(if $(GODOT),$(GODOT) --version)
	GODOT=$(GODOT) $(WHEEL)/bin/python -m pytest tests/engines/engine_*.py $(if $(GODOT),,-k 'not GODOT') $(ARGS)

engine-tools:
	which $(CHROMIUM) glslangValidator spirv-cross xvfb-run >/dev/null || \
		.ci/need chromium glslang-tools spirv-cross libegl1 libegl-mesa0 libgl1-mesa-dri xvfb xauth
	which npm >/dev/null || .ci/need npm
	mkdir -p $(WEB) && cp tests/engines/package.json $(WEB)
	npm install --prefix $(WEB) --no-package-lock --no-audit --no-fund --silent

environment: $(WHEEL)/$(READY)

lint: $(LINT)/$(READY)
	$(LINT)/bin/ruff check .
	$(LINT)/bin/ruff format --check .
	$(LINT)/bin/mypy

build: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m tests.extension dist

bench: $(WHEEL)/$(READY)
	$(WHEEL)/bin/python -m tests.benchmarks $(ARGS)

pictures: $(WHEEL)/$(READY) engine-tools
	$(WHEEL)/bin/python -m docs.scenes pictures $(ARGS)

clean:
	rm -rf build dist

$(VENVS)/%/$(READY):
	$(if $(PYTHON),,$(error Blender $(BPY) needs Python $(PYTHON_VERSION). Install it, or pass PYTHON=<path>))
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/python -m pip install --quiet 'pip>=25.1'
	$(@D)/bin/python -m pip install --quiet --group $(subst .,-,$*)
	touch $@
