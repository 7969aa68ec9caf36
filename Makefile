# Builds, serves, tests and benchmarks the site and the `decoding` library. `make` builds site/.

PYTHON ?= python3
UV := .uv/bin/uv
RUN := .venv/bin/python -m
PARALLEL_PYTEST := $(RUN) pytest --numprocesses auto --maxprocesses 4

# mkdocs-material is pinned, so silence its end-of-life warning. See docs/en/authoring.md.
export NO_MKDOCS_2_WARNING := 1

.PHONY: site serve runtime check accept lint lint-js test test-browsers test-install test-live
.PHONY: protocol record record-engines bench bench-sampling bench-site bench-preview bench-protocol

# The browser runtime, Pyodide, comes from npm. Without Node 26, code blocks have no Run button.
RUNTIME := node_modules/.runtime
HAS_NPM := $(shell command -v npm >/dev/null && node -e 'parseInt(process.versions.node) >= 26 && console.log("yes")')
RUNTIME_IF_NPM := $(if $(HAS_NPM),$(RUNTIME))

# MkDocs first empties its output directory, so it builds in a temporary one that then replaces site/.
site: .venv/.ready $(RUNTIME_IF_NPM)
	$(RUN) mkdocs build --strict --site-dir .site-next
	@trap '' INT TERM HUP; rm -rf site && mv .site-next site

serve: .venv/.ready $(RUNTIME_IF_NPM)
	$(RUN) mkdocs serve

# Runs the pages' code, and verifies each value in their prose against its Python expression.
check: .venv/.ready
	$(RUN) docs._hooks

# Rewrites the pages' expected values after a deliberate change. No build or CI job may call it.
accept: .venv/.ready
	$(RUN) docs._hooks --accept

test: .venv/.ready $(RUNTIME_IF_NPM)
	$(PARALLEL_PYTEST) --dist worksteal

lint: .venv/.ready
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy

lint-js: .ci/node_modules/.package-lock.json
	npm run --prefix .ci check

.ci/node_modules/.package-lock.json: .ci/package-lock.json
	npm ci --prefix .ci --no-audit --no-fund

# One pytest worker for each browser, Firefox and WebKit.
test-browsers: .venv/.ready runtime
	$(RUN) pytest --numprocesses 2 --dist loadgroup tests/other_browsers

test-install: .venv/.ready runtime
	$(PARALLEL_PYTEST) --dist worksteal tests/install

# bench-site runs first because it builds the site, which fails after any benchmark has saved new
# results, until `make accept` copies them into the pages.
bench: bench-site bench-preview bench-sampling bench-protocol

bench-site: runtime site
	$(RUN) tests.benchmarks.build
	$(RUN) tests.benchmarks.page_weight
	$(RUN) tests.benchmarks.lab
	$(RUN) tests.benchmarks.run_button

# Any recent python3 can install uv, and uv then finds or downloads the one in .python-version.
$(UV):
	$(PYTHON) -m venv .uv
	.uv/bin/python -m pip install --quiet uv==0.14.1

.PHONY: python
python: | $(UV)
	@$(UV) python find --system >/dev/null 2>&1 || $(UV) python install --quiet --no-bin 2>/dev/null || \
		{ echo "Python $$(cat .python-version) is missing, and uv could not download it: install it." >&2; exit 1; }

.venv/.ready: pyproject.toml uv.lock | python
	$(UV) sync --locked
	touch $@

runtime: $(RUNTIME)

PYODIDE_FILES := pyodide.mjs pyodide.asm.mjs pyodide.asm.wasm pyodide-lock.json
PRECOMPILE := docs/_hooks/runner/precompile.mjs

# The directory is renamed last, so a failed download leaves no partial runtime for a build to use.
$(RUNTIME): package.json package-lock.json browser-requirements.txt $(PRECOMPILE) | $(UV)
	@[ "$(HAS_NPM)" ] || { echo "The browser runtime needs Node 26, with npm: install it." >&2; exit 1; }
	npm ci --ignore-scripts --no-audit --no-fund
	.uv/bin/python -m pip download --quiet --require-hashes --requirement browser-requirements.txt \
		--only-binary :all: --python-version 3.14 --platform pyemscripten_2026_0_wasm32 --dest $@-next
	cp $(addprefix node_modules/pyodide/,$(PYODIDE_FILES)) $@-next
	node $(PRECOMPILE) $@-next
	gzip --best --no-name $@-next/*
	rm -rf $@ && mv $@-next $@

# Real models and engines are large, so they are installed in a separate environment.
MODEL_PYTHON := .venv-live/bin/python -m

.venv-live/.model .venv-live/.engines: .venv-live/.%: pyproject.toml uv.lock | python
	UV_PROJECT_ENVIRONMENT=.venv-live $(UV) sync --locked --inexact --no-default-groups --group $*
	touch $@

bench-sampling: .venv-live/.engines
	$(MODEL_PYTHON) tests.benchmarks.sampling

bench-protocol: .venv-live/.model
	$(MODEL_PYTHON) tests.benchmarks.protocol

record-engines: .venv-live/.engines
	$(MODEL_PYTHON) tests.live.comparison

# Separate conda prefixes: in a shared one, Ollama loads llama.cpp's copy of ggml and crashes.
OLLAMA := .venv-live/ollama/bin
LLAMA_CPP := .venv-live/llama.cpp/bin
CONDA := micromamba create --yes --quiet --channel conda-forge --prefix

$(OLLAMA): | .venv-live/.model
	$(CONDA) ./$(@D) 'ollama=0.24.0=cpu*'

$(LLAMA_CPP): | .venv-live/.model
	$(CONDA) ./$(@D) 'llama.cpp=9222=cpu*'

QUARTO := .venv-quarto

$(QUARTO):
	$(CONDA) ./$@ quarto

# conda-forge's Quarto locates its tools through environment variables that `micromamba run` sets.
bench-preview: .venv/.ready runtime | $(QUARTO)
	micromamba run --prefix ./$(QUARTO) $(RUN) tests.benchmarks.preview

# Without micromamba, the tests look for both servers on PATH, or fail with install instructions.
test-live: export PATH := $(CURDIR)/$(OLLAMA):$(CURDIR)/$(LLAMA_CPP):$(PATH)
test-live: .venv-live/.engines $(if $(shell command -v micromamba),$(OLLAMA) $(LLAMA_CPP))
	$(MODEL_PYTHON) pytest -o addopts=--import-mode=importlib -ra tests/live

# Evaluates MODEL on the dataset QUESTIONS at several sampling settings, and writes results to OUT.
# The three are passed as environment variables, so neither make nor the shell expands them.
unexport QUESTIONS MODEL OUT
protocol: export PROTOCOL_QUESTIONS = $(or $(value QUESTIONS),docs/_recorders/questions.csv)
protocol: export PROTOCOL_MODEL = $(or $(value MODEL),HuggingFaceTB/SmolLM2-360M-Instruct)
protocol: export PROTOCOL_OUT = $(or $(value OUT),protocol-results)
protocol: .venv-live/.model
	@$(MODEL_PYTHON) decoding.protocol run \
		--model="$$PROTOCOL_MODEL" --out="$$PROTOCOL_OUT" -- "$$PROTOCOL_QUESTIONS"

# Regenerates the recorded model outputs in docs/assets/data.
record: .venv-live/.model
	$(MODEL_PYTHON) docs._recorders.record_all
	$(MODEL_PYTHON) docs._recorders.generation_trees
