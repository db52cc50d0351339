PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test check-release lint pins

run: .venv/installed
	$(BIN)/streamlit run app.py

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

# Installs from a wheel and from git, and serves a class of twenty. Needs the package index.
check-release: .venv/installed-dev
	$(BIN)/pytest -m release

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pin the dependencies of pyproject.toml at the versions now in .venv.
pins: .venv/installed
	$(BIN)/python -c "import importlib.metadata as m, re, tomllib; \
	declared = tomllib.load(open('pyproject.toml', 'rb'))['project']['dependencies']; \
	names = [re.match(r'[\w-]+', line)[0] for line in declared]; \
	print('# Made from pyproject.toml by \`make pins\`.'); \
	print(*(name + '==' + m.version(name).split('+')[0] for name in names), sep='\n')" \
	> requirements.txt

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -r requirements.txt -e ".[dev]"
	touch $@
