version: "2"
run:
  build-tags: [slurm]
linters:
  default: standard
  enable: [copyloopvar, depguard, errorlint, gocritic, intrange, nilerr, nolintlint, revive, unconvert, unparam, usetesting]
  exclusions:
    # Closing what was only read, and printing progress.
    presets: [std-error-handling]
  settings:
    depguard:
      # Imports point one way:
      # cli → paper, sweep, show → report → run → agent, eval → nn, replay, modelfile, onnx, stats, cell, env, ale, install, render → sys.
      rules:
        sys:
          files: ["${base-path}/internal/sys/**", "!$test"]
          list-mode: lax
          allow: [github.com/breakout/breakout/internal/sys]
          deny:
            - pkg: github.com/breakout/breakout
        parts:
          files: ["${base-path}/internal/nn/**", "${base-path}/internal/replay/**", "${base-path}/internal/modelfile/**", "${base-path}/internal/onnx/**", "${base-path}/internal/stats/**", "${base-path}/internal/cell/**", "${base-path}/internal/install/**", "${base-path}/env/**", "${base-path}/ale/**", "${base-path}/render/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/cli
            - pkg: github.com/breakout/breakout/internal/paper
            - pkg: github.com/breakout/breakout/internal/sweep
            - pkg: github.com/breakout/breakout/internal/show
            - pkg: github.com/breakout/breakout/internal/report
            - pkg: github.com/breakout/breakout/internal/run
            - pkg: github.com/breakout/breakout/agent
            - pkg: github.com/breakout/breakout/eval
        replay:
          files: ["${base-path}/internal/replay/**", "${base-path}/internal/cell/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/nn/
        agent-and-eval:
          files: ["${base-path}/agent/**", "${base-path}/eval/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/cli
            - pkg: github.com/breakout/breakout/internal/paper
            - pkg: github.com/breakout/breakout/internal/sweep
            - pkg: github.com/breakout/breakout/internal/show
            - pkg: github.com/breakout/breakout/internal/report
            - pkg: github.com/breakout/breakout/internal/run
        eval:
          files: ["${base-path}/eval/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/agent
            - pkg: github.com/breakout/breakout/internal/nn/
            - pkg: gorgonia.org
        run:
          files: ["${base-path}/internal/run/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/cli
            - pkg: github.com/breakout/breakout/internal/paper
            - pkg: github.com/breakout/breakout/internal/sweep
            - pkg: github.com/breakout/breakout/internal/show
            - pkg: github.com/breakout/breakout/internal/report
            - pkg: gonum.org/v1/plot
        report:
          files: ["${base-path}/internal/report/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/cli
            - pkg: github.com/breakout/breakout/internal/paper
            - pkg: github.com/breakout/breakout/internal/sweep
            - pkg: github.com/breakout/breakout/internal/show
        paper:
          files: ["${base-path}/internal/paper/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/cli
            - pkg: github.com/breakout/breakout/internal/sweep
            - pkg: github.com/breakout/breakout/internal/show
        sweep:
          files: ["${base-path}/internal/sweep/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/cli
            - pkg: github.com/breakout/breakout/internal/paper
            - pkg: github.com/breakout/breakout/internal/show
        show:
          files: ["${base-path}/internal/show/**", "!$test"]
          deny:
            - pkg: github.com/breakout/breakout/internal/cli
            - pkg: github.com/breakout/breakout/internal/paper
            - pkg: github.com/breakout/breakout/internal/sweep
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
