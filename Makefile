PYTHON ?= $(if $(filter Windows_NT,$(OS)),py,python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test check bench docs pictures model wheel

run: .venv/installed
	$(BIN)/encoder-lab $(if $(PORT),--port $(PORT))

test: .venv/installed-dev
	$(BIN)/python -m compileall -q encoders pages  # or every worker that the tests start may compile them again
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile --no-loadscope-reorder

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/installed-dev
	@$(BIN)/python -m benchmarks --record $(ONLY)

wheel: .venv/installed-dev
	$(BIN)/python -m tests.installed_wheel

model: .venv/installed-dev
	$(BIN)/python -c "import encoders; encoders.download_language_model()"

docs: .venv/installed
	$(BIN)/python -m encoders.present.reference > docs/reference/encoders.md

pictures: .venv/installed-dev
	$(BIN)/python -m benchmarks.pictures

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/installed-dev: requirements.txt pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ .venv/installed
