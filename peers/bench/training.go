package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/run/rundir"
)

// A stage is a stretch of a run that is timed. No setting was tuned on its seed.
type stage struct {
	name, flags string
	from, steps int
}

var (
	early     = stage{"early", "", 4000, 6000}
	halfWay   = stage{"half-way", "", 200_000, 6000}
	byGames   = stage{"by-games", "--preset appendix-f-games", 4000, 6000}
	algorithm = stage{"algorithm-1", "--preset algorithm-1", 20_000, 6000}
	strong    = stage{"strong", "--preset strong", 10_000, 20_000}
	skilled   = stage{"skilled", "--preset strong --init builtin --epsilon-start 0.01 --learning-rate 2e-5 --warmup-steps 20000", 30_000, 30_000}
	busy      = []stage{onGame("enduro"), onGame("seaquest"), onGame("alien")}
	stages    = append([]stage{early, halfWay, byGames, algorithm, strong, skilled}, busy...)
)

func onGame(game string) stage {
	return stage{game, "--preset strong --epsilon-start 0.1 --game " + game, 10_000, 10_000}
}

func (s stage) dir() string { return filepath.Join(*keptDir, s.name) }

func trainArguments(flag, dir string, steps, threads int) []string {
	return []string{"train", flag, dir, "--stop-after", fmt.Sprint(steps), "--threads", fmt.Sprint(threads), "--json"}
}

// prepare trains up to the stage. It goes on from a kept run, unless that began otherwise than it would today.
func (s stage) prepare() {
	start := func(dir string) {
		run(new(any), *breakout, slices.Concat(trainArguments("--out", dir, 0, threads), strings.Fields(s.flags+" --seed 77"))...)
	}
	today := must(os.MkdirTemp(scratch, "today"))
	if start(today); !rundir.IsRun(s.dir()) || beginning(s.dir()) != beginning(today) {
		check(os.RemoveAll(s.dir()))
		start(s.dir())
	}
	var result rundir.Result
	if run(&result, *breakout, trainArguments("--resume", s.dir(), s.from, threads)...); result.Steps != s.from {
		log.Fatalf("%s is at step %d, not %d: delete it", s.dir(), result.Steps, s.from)
	}
}

// beginning is a run's settings, and the checksum of its first weights if they were given.
func beginning(path string) string {
	dir := must(rundir.Open(path))
	defer dir.Close()
	return string(dir.Config.TOML()) + dir.Manifest.Init
}

// copied is a new folder with the run in it.
func (s stage) copied() string {
	dir := filepath.Join(scratch, "run")
	check(os.RemoveAll(dir))
	check(os.CopyFS(dir, os.DirFS(s.dir())))
	return dir
}

// train times a copy of the run by its own clock, with the checkpoint that ends it.
func (s stage) train(threads int) (stepsPerSecond, megabytes float64) {
	var before, after rundir.Result
	dir := s.copied()
	run(&before, *breakout, trainArguments("--resume", dir, 0, threads)...)
	megabytes = run(&after, *breakout, trainArguments("--resume", dir, s.from+s.steps, threads)...)
	return float64(s.steps) / (after.Seconds - before.Seconds), megabytes
}

// measureTraining returns the peers' figures under the default settings.
func measureTraining(t *table, tuned []string) (torch, sb3 measured) {
	add := func(job string, s stage, threads int, theirs peers) (megabytes float64) {
		rate, megabytes := s.train(threads)
		t.add("Train "+job, stepsPerSecond, rate, theirs)
		return megabytes
	}
	// A dense network takes as long early as late, and every preset of the paper replays 8 samples a step.
	torch, sb3 = runPeer("torch", halfWay, tuned...), runPeer("sb3", halfWay)
	theirs := peers{torchName: torch["train"], sb3Name: sb3["train"]}
	add("`appendix-f`, early", early, threads, theirs)
	memory := add("`appendix-f`, half-way", halfWay, threads, theirs)
	add("`appendix-f`, half-way, on one thread", halfWay, 1, theirs)
	add("`appendix-f-games`", byGames, threads, theirs)
	add("`algorithm-1`", algorithm, threads, theirs)

	theirs = peers{torchName: runPeer("torch", skilled, tuned...)["train"], sb3Name: runPeer("sb3", skilled)["train"]}
	add("`strong`, early", strong, threads, theirs)
	add("`strong`, skilled", skilled, threads, theirs)
	add("`strong`, skilled, on one thread", skilled, 1, theirs)
	for _, s := range busy {
		add("`strong` on "+s.name, s, threads, peers{torchName: runPeer("torch", s, tuned...)["train"]})
	}

	t.add("Peak memory of the default run", megabytes, memory, peers{torchName: torch["memory"], sb3Name: sb3["memory"]})
	dir := must(os.MkdirTemp(scratch, "new"))
	t.add("Start a run", seconds, timed(new(any), *breakout, trainArguments("--out", dir, 1, threads)...), peers{torchName: torch["start"], sb3Name: sb3["start"]})
	t.add("Resume a run", seconds, timed(new(any), *breakout, trainArguments("--resume", halfWay.copied(), halfWay.from+1, threads)...), peers{sb3Name: sb3["resume"]})
	return torch, sb3
}
