# make run [DATA=folder] [METHODS=a,b|all] [MINUTES=n] [WORKSPACE=folder]
# make station [PORT=n]: the station on generated cloth
# make images push REPOSITORY=host/path [WEIGHTS=1]: docs/servers.md has the other variables

PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
INSTALLED := .venv/.installed
export SERVER_PROGRAMS ?= $(CURDIR)/.servers
SERVERS := $(SERVER_PROGRAMS)/.installed

ENGINE ?= $(if $(shell command -v docker),docker,buildah)
REPOSITORY ?= weftscan
# Kubeflow's cache knows an image by its name alone, so each commit gets a name of its own.
TAG ?= $(shell git describe --always --dirty=-edited-$$(git diff HEAD | git hash-object --stdin | cut -c-7))
TARGETS ?= cpu cuda mlflow line
# The nodes' and not this machine's, or a Mac would build images that they can't run.
PLATFORM ?= linux/amd64

.PHONY: run station test test-slow test-servers test-long test-image lint install pipeline wheels images push

run: $(INSTALLED)
	@$(BIN)/weftscan run $(if $(DATA),"$(patsubst ~/%,$(HOME)/%,$(DATA))") $(if $(METHODS),--methods "$(METHODS)") \
		$(if $(MINUTES),--minutes "$(MINUTES)") $(if $(WORKSPACE),--workspace "$(WORKSPACE)")
	@test -n "$$VIRTUAL_ENV" || echo "(First: source $(BIN)/activate)" >&2

station: $(INSTALLED)
	@$(BIN)/python examples/station.py $(if $(PORT),--port "$(PORT)")

test: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile

test-slow: $(INSTALLED)
	$(BIN)/pytest -n 2 --dist loadfile -m slow

test-servers: $(INSTALLED) $(SERVERS)
	$(BIN)/pytest -n 2 --dist loadfile -m servers

test-long: $(INSTALLED) $(SERVERS)
	$(BIN)/pytest -n 2 --dist loadfile -m "slow or servers"

test-image: $(SERVERS)
	$(MAKE) images ENGINE=buildah TARGETS=cpu WEIGHTS=1 REPOSITORY=weftscan TAG=test \
		BUILD_OPTIONS="--isolation chroot $(BUILD_OPTIONS)"
	$(BIN)/pytest -m image

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

pipeline: $(INSTALLED)
	$(BIN)/python -m pipelines compile pipelines/retraining.yaml --methods all --workspace pipelines

wheels: $(INSTALLED)
	$(BIN)/pip wheel --quiet --constraint constraints.txt --wheel-dir containers/wheels '.[kubeflow,server]'
	rm containers/wheels/weftscan-*.whl

images: $(INSTALLED)
	rm -f dist/*.whl containers/weights/*.safetensors
	$(BIN)/python -m build --wheel >/dev/null
	$(BIN)/python -m build --wheel --outdir dist line >/dev/null
	$(if $(WEIGHTS),$(BIN)/python containers/fetch_weights.py $(if $(WORKSPACE),"$(WORKSPACE)/params.yaml"))
	set -e; $(foreach target,$(TARGETS), \
		$(ENGINE) build $(BUILD_OPTIONS) --platform $(PLATFORM) --file containers/Containerfile --target $(target) \
			$(if $(BASE),--build-arg BASE=$(BASE)) --tag $(REPOSITORY):$(TAG)-$(target) \
			--build-arg PIP_OPTIONS="$(if $(OFFLINE),--no-index)" \
			--build-arg TORCH_INDEX="$(if $(filter cpu,$(target)),$(CPU_INDEX))$(if $(filter cuda,$(target)),$(CUDA_INDEX))" .;)

push:
	set -e; $(foreach target,$(TARGETS),$(ENGINE) push $(REPOSITORY):$(TAG)-$(target);)
	@echo "--set kubeflow.cpu_image=$(REPOSITORY):$(TAG)-cpu --set kubeflow.cuda_image=$(REPOSITORY):$(TAG)-cuda"

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt .python-version
	@command -v $(PYTHON) >/dev/null || { echo "weftscan needs $(PYTHON). Install it, or name it: make PYTHON=path" >&2; exit 1; }
	@$(PYTHON) -c 'import platform, sys; mac, _, cpu = platform.mac_ver(); sys.exit(bool(mac) and (cpu != "arm64" or int(mac.split(".")[0]) < 15) and "On a Mac, weftscan needs Apple silicon and macOS 15 or later.")'
	@grep -qs '^version = $(shell cat .python-version)' .venv/pyvenv.cfg || $(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

$(SERVERS):
	micromamba create --yes --quiet --prefix $(SERVER_PROGRAMS) --channel conda-forge \
		postgresql=18 seaweedfs=4.18 kubernetes-server kubernetes-client etcd docker-compose
	@touch $@
