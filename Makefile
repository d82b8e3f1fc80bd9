PYTHON ?= python3
BIN := .venv/bin
# A virtual environment cannot move, so the stamp names this folder.
READY := .venv/ready-$(shell pwd -P | cksum | cut -d ' ' -f 1)
# The report goes through the ledger too, so it replaces no file of yours.
REPORT := --report .snakemake/report.html && $(BIN)/python -m workflow.guard install .snakemake/report.html figures/report.html
# Snakemake stops if it cannot write to the user's cache folder.
ifneq ($(shell test -w "$$HOME" && echo yes),yes)
export XDG_CACHE_HOME ?= $(CURDIR)/.snakemake/cache
endif

.PHONY: figures report pictures artifact test test-slurm lint install clean

figures: install
	$(BIN)/snakemake

report: figures
	$(BIN)/snakemake $(REPORT)

artifact: install
	$(BIN)/snakemake all optimizers models
	$(BIN)/snakemake all optimizers models $(REPORT)

# The tracked copies in docs/pictures/.
pictures: install
	$(BIN)/snakemake all optimizers models figures/breast-cancer/reach.png
	$(BIN)/python docs/pictures/refresh.py

test: lint
	$(BIN)/pytest -n auto --dist loadfile

test-slurm: install
	@for program in munged slurmctld slurmd sbatch; do \
		PATH="$$PATH:/usr/sbin" command -v $$program >/dev/null || { \
			echo "$$program is missing: apt-get install munge slurmctld slurmd slurm-client"; exit 1; }; \
	done
	$(BIN)/python -m pip install --quiet -r requirements-slurm.txt -c requirements.txt
	$(BIN)/pytest tests/slurm/on_cluster.py

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow

install: $(READY)

$(READY): requirements.txt pyproject.toml
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet -r requirements.txt -e .
	touch $@

# Spares your own files, the training checkpoints, and the CIFAR-10 run, which takes hours.
clean: install
	$(BIN)/python -m workflow.guard clean
	rm -rf .snakemake
