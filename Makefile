PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check -c requirements.txt
# pip would compile on one core, and the packages' own tests too, which is most of an install's time.
COMPILE := $(BIN)/python -m compileall -qq -j0 -x /tests/ .venv/lib || true
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest -q -n logical --maxprocesses 4 --dist loadgroup

.PHONY: book live pdf test test-all lab lint pins

book: .venv/ready
	$(BIN)/leveltwo build $(ARGS)

live: .venv/ready
	$(BIN)/leveltwo build --live $(ARGS)

pdf: .venv/ready
	$(BIN)/leveltwo build --pdf $(ARGS)

test: .venv/ready-test
	$(PYTEST) $(ARGS)

# The book comes first, because it must build without the tools and without PyTorch.
test-all: .venv/ready
	$(BIN)/leveltwo build --live --pdf
	$(MAKE) .venv/torch
	$(PYTEST) --all $(ARGS)

# The first file makes a double click open a chapter as a notebook. The second leaves outputs to
# JupyterLab's own renderer, because the MyST extension's loses the maths after a folded certificate.
lab: .venv/ready-lab
	mkdir -p .venv/share/jupyter/lab/settings .venv/etc/jupyter/labconfig
	cp .jupyter/overrides.json .venv/share/jupyter/lab/settings/
	cp .jupyter/page_config.json .venv/etc/jupyter/labconfig/
	PATH="$(CURDIR)/$(BIN):$$PATH" JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter lab book/index.md $(ARGS)

lint: .venv/ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pins: .venv/ready
	$(INSTALL) uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make pins" pyproject.toml -o requirements.txt

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(None if (3, 11) <= sys.version_info < (3, 15) else "Python 3.11 to 3.14 is needed, and this is %d.%d. Name another: make PYTHON=python3.13" % sys.version_info[:2])'
	$(PYTHON) -m venv .venv

.venv/ready: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) --no-compile -e .
	$(COMPILE)
	touch $@

# One for each extra of pyproject.toml: lab, test and dev.
.venv/ready-%: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) --no-compile -e ".[$*]"
	$(COMPILE)
	touch .venv/ready $@

# pip prefers the CPU build, 2.13.0+cpu, where it is offered one. If your index has only the large CUDA build, name
# PyTorch's in PIP_EXTRA_INDEX_URL.
.venv/torch: .venv/ready-dev
	$(INSTALL) --no-compile torch==2.13.0
	touch $@
