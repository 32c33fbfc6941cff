MODULE  := github.com/breakout/breakout
COMMIT  := $(shell git describe --always --dirty --exclude '*' 2>/dev/null)
BUILD   := go build -trimpath -ldflags "-s -X $(MODULE)/internal/sys/machine.commit=$(COMMIT)"
PREFIX  ?= $(HOME)/.local
TOOLS   ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/breakout-dev
LINT    := $(TOOLS)/lint/bin
PYTHON  := $(TOOLS)/peers/bin/python
FUZZTIME ?= 2m

.PHONY: build headless viewer setup run watch install dist clean
.PHONY: test lint test-race test-slurm fuzz bench figures parity peers window-packages test-packages

build: headless
	@$(MAKE) -s viewer || echo "Built without the window; docs/install.md lists the packages that it needs." >&2

headless:
	$(BUILD) -o bin/ ./cmd/breakout

viewer:
	@scripts/has-x11-headers || { echo "The window needs the X11 and OpenGL headers: run 'make window-packages'." >&2; exit 1; }
	$(BUILD) -o bin/ ./cmd/breakout-watch ./cmd/breakout-display

setup: headless
	bin/breakout setup

run: setup
	bin/breakout train $(ARGS)

watch: setup window-packages
	@$(MAKE) -s viewer
	bin/breakout watch $(ARGS)

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	install bin/breakout* "$(DESTDIR)$(PREFIX)/bin"

dist: headless viewer
	scripts/dist

clean:
	rm -rf bin dist

window-packages:
	scripts/need-packages libx11-dev libxrandr-dev libxcursor-dev libxinerama-dev libxi-dev libxxf86vm-dev libgl1-mesa-dev

test-packages: window-packages
	scripts/need-packages xvfb xdotool libgl1-mesa-dri libgles2 libegl1 ffmpeg

test: lint test-packages
	go run ./cmd/breakout setup
	go test -count 1 ./...
	go test -tags noasm ./internal/nn/fast/kernel ./internal/cell

lint: window-packages
	scripts/need-conda $(TOOLS)/lint golangci-lint=2.12.2 ruff=0.16.9 mypy=2.3.0 shellcheck=0.11.0 python=3.11
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "Run gofmt on: $$unformatted"; exit 1; }
	go vet ./...
	go vet -tags noasm ./internal/nn/fast/kernel ./internal/cell
	go vet -tags slurm ./internal/cli
	$(LINT)/golangci-lint run
	$(LINT)/ruff check peers
	$(LINT)/ruff format --check peers
	$(LINT)/mypy --config-file peers/pyproject.toml peers
	$(LINT)/shellcheck scripts/* .ci/run internal/sweep/job.sh

# The detector slows Gorgonia's loops to many minutes, and the tests that are left cover our threads.
# It also makes slices.Grow allocate twice, which spoils a count of allocations.
test-race: setup test-packages
	go test -race -short -timeout 1h -skip 'MatchGorgonia|PlantedErrors|AllocatesNothing' ./...

test-slurm: setup
	scripts/need-packages slurmctld slurmd slurm-client munge
	scripts/with-slurm go test -count 1 -v -tags slurm -run Slurm ./internal/cli

fuzz: setup
	scripts/fuzz $(FUZZTIME)

figures: headless
	bin/breakout report results/appendix-f
	bin/breakout report results/appendix-f results/appendix-f-wide --out results/appendix-f-wide/report.html
	for run in results/strong/seed-*; do bin/breakout report $$run --images; done

peers: setup
	scripts/need-conda $(TOOLS)/peers python=3.11 ale-py=0.9.0 stable-baselines3 pytorch-cpu gymnasium py-opencv tensorboard safetensors onnxruntime onnx
	cp "$$(bin/breakout setup --json 2>/dev/null | $(PYTHON) -c 'import json; print(json.loads(input())["home"])')/roms/breakout.bin" \
		$(TOOLS)/peers/lib/python3.11/site-packages/ale_py/roms/

bench: peers
	go run ./peers/bench -breakout bin/breakout -python $(PYTHON) -run $(TOOLS)/bench-run $(ARGS)

parity: peers
	$(PYTHON) peers/parity.py bin/breakout
