MODULE  := github.com/breakout/breakout
COMMIT  := $(shell git describe --always --dirty --exclude '*' 2>/dev/null)
BUILD   := go build -trimpath -ldflags "-s -X $(MODULE)/internal/sys/machine.commit=$(COMMIT)"
PREFIX  ?= $(HOME)/.local
TOOLS   ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/breakout-dev
LINT    := $(TOOLS)/lint/bin
NPX     := PATH="$(LINT):$$PATH" npx --yes
PYTHON  := $(TOOLS)/peers/bin/python
FUZZTIME ?= 2m
SCRIPTS := internal/show/web/page.js

.PHONY: build program setup run watch install dist clean
.PHONY: test lint test-race test-arm test-slurm fuzz bench figures parity peers window-packages test-packages

# breakout-display only adds to doctor's report, and it alone needs the X11 headers.
build: program
	@if scripts/has-x11-headers; then $(MAKE) -s bin/breakout-display; fi

program:
	$(BUILD) -o bin/ ./cmd/breakout

.PHONY: bin/breakout-display
bin/breakout-display:
	$(BUILD) -o bin/ ./cmd/breakout-display

setup: program
	bin/breakout setup

run: setup
	bin/breakout train $(ARGS)

watch: setup
	bin/breakout watch $(ARGS)

install: build
	install -d "$(DESTDIR)$(PREFIX)/bin"
	for name in breakout breakout-display; do [ ! -f bin/$$name ] || install bin/$$name "$(DESTDIR)$(PREFIX)/bin"; done

dist: build
	scripts/dist

clean:
	rm -rf bin dist

window-packages:
	scripts/need-packages libx11-dev libxrandr-dev libxcursor-dev libxinerama-dev libxi-dev libxxf86vm-dev libgl1-mesa-dev

test-packages: window-packages
	scripts/need-packages xvfb xdotool libgl1-mesa-dri libgles2 libegl1 ffmpeg chromium

test: lint test-packages
	go run ./cmd/breakout setup --onnx
	go test -count 1 ./...
	go test -tags noasm ./internal/nn/fast/kernel ./internal/cell

lint: window-packages
	scripts/need-conda $(TOOLS)/lint ruff=0.16.9 mypy=2.3.0 shellcheck=0.11.0 nodejs=26 python=3.11
	@unformatted=$$(gofmt -l .) && [ -z "$$unformatted" ] || { echo "Run gofmt on: $$unformatted"; exit 1; }
	go vet ./...
	go vet -tags noasm ./internal/nn/fast/kernel ./internal/cell
	GOARCH=arm64 go vet ./internal/nn/fast/kernel ./internal/cell
	go vet -tags slurm ./internal/cli
	go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 run
	$(LINT)/ruff check peers
	$(LINT)/ruff format --check peers
	$(LINT)/mypy --config-file peers/pyproject.toml peers
	$(NPX) @biomejs/biome@2.6.13 check --indent-style space --line-width 160 $(SCRIPTS)
	$(NPX) --package typescript@7.1.2 tsc --noEmit --strict --allowJs --checkJs --target es2025 --moduleDetection force $(SCRIPTS)
	$(LINT)/shellcheck scripts/* .ci/run internal/sweep/job.sh

# The detector slows Gorgonia's loops to many minutes, and the tests that are left cover our threads.
# It also makes slices.Grow allocate twice, which spoils a count of allocations.
test-race: setup test-packages
	go test -race -short -timeout 1h -skip 'MatchGorgonia|PlantedErrors|AllocatesNothing' ./...

# The installed emulator is for this processor. The tests that need one run if BREAKOUT_ALE_LIB names a build for Arm.
# QEMU is too slow at floats for the test that learns a game.
test-arm:
	scripts/need-packages qemu-user-static g++-aarch64-linux-gnu
	CGO_ENABLED=1 GOARCH=arm64 CC=aarch64-linux-gnu-gcc CXX=aarch64-linux-gnu-g++ \
		go test -short -timeout 1h -exec "qemu-aarch64-static -L /usr/aarch64-linux-gnu" \
		-skip 'ItLearns$(if $(BREAKOUT_ALE_LIB),,|ThreadsAndTheTargetCache|ValuesAreThose|AllocatesNothing|^Example)' ./internal/nn/fast/kernel ./internal/cell ./agent

test-slurm: setup
	scripts/need-packages slurmctld slurmd slurm-client munge
	scripts/with-slurm go test -count 1 -v -tags slurm -run Slurm ./internal/cli

fuzz: setup
	scripts/fuzz $(FUZZTIME)

figures: program
	bin/breakout report results/appendix-f
	bin/breakout report results/appendix-f results/appendix-f-wide --out results/appendix-f-wide/report.html
	bin/breakout report results/algorithm-1
	for run in results/strong/seed-*; do bin/breakout report $$run --images; done

peers: setup
	scripts/need-conda $(TOOLS)/peers python=3.11 ale-py=0.9.0 stable-baselines3 pytorch-cpu gymnasium py-opencv tensorboard safetensors onnxruntime onnx
	cd "$$(bin/breakout setup --onnx --json | $(PYTHON) -c 'import json; print(json.loads(input())["home"])')/roms" && \
		cp breakout.bin enduro.bin seaquest.bin alien.bin $(TOOLS)/peers/lib/python3.11/site-packages/ale_py/roms/

bench: peers
	go run ./peers/bench -breakout bin/breakout -python $(PYTHON) -runs $(TOOLS)/bench-runs $(ARGS)

parity: peers
	$(PYTHON) peers/parity.py bin/breakout
