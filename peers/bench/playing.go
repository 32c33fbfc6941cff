package main

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/breakout/breakout/env"
)

// Both sides' times run from the program's start, and count the steps that each happened to play.
func evaluate(agent string, games int) float64 {
	var result struct{ Steps float64 }
	took := timed(&result, *breakout, "eval", agent, "--game", "breakout", "--protocol", "nature", "--games", fmt.Sprint(games), "--seed", "77", "--threads", fmt.Sprint(threads), "--json")
	return result.Steps / took
}

// evaluateInGymnasium exports the agent, and shares its games among a process for each core.
func evaluateInGymnasium(agent string, games int) (onnxFile string, theirs peers) {
	onnxFile = filepath.Join(scratch, "agent.onnx")
	run(new(any), *breakout, "export", agent, "--game", "breakout", "--out", onnxFile, "--json")
	var group sync.WaitGroup
	var results [threads]struct{ Steps float64 }
	start, steps := time.Now(), 0.0
	for i := range results {
		group.Go(func() {
			run(&results[i], *python, "peers/score.py", onnxFile, "--protocol", "nature", "--games", fmt.Sprint(games/threads), "--seed", fmt.Sprint(i))
		})
	}
	group.Wait()
	for _, result := range results {
		steps += result.Steps
	}
	return onnxFile, peers{onnxName: steps / time.Since(start).Seconds()}
}

func measureEvaluation(t *table, s *subject) {
	_, theirs := evaluateInGymnasium(halfWay.dir(), 2)
	t.add("Evaluate a weak agent, 2 games", stepsPerSecond, evaluate(halfWay.dir(), 2), theirs)
	onnxFile, theirs := evaluateInGymnasium("builtin", 10)
	t.add("Evaluate the built-in agent, 10 games", stepsPerSecond, evaluate("builtin", 10), theirs)
	t.add("Evaluate it as ONNX", stepsPerSecond, evaluate(onnxFile, 10), theirs)
	imported := filepath.Join(scratch, "sb3.zip") // measure.py has left it there
	_, theirs = evaluateInGymnasium(imported, 60)
	t.add("Evaluate SB3's file, 60 games", stepsPerSecond, evaluate(imported, 60), theirs)
	t.add("Go: evaluate a weak agent, 30 games", stepsPerSecond, s.evaluate(), peers{emulatorName: s.bareEmulator(threads)})
}

func measureOutputs(t *table, s *subject) {
	bare := peers{emulatorName: s.bareEmulator(1)}
	for _, format := range []string{"GIF", "MP4"} {
		var video struct{ Frames float64 }
		took := timed(&video, *breakout, "record", "--max-frames", "4000", "--out", filepath.Join(scratch, "video."+strings.ToLower(format)), "--json")
		t.add("Record to "+format, stepsPerSecond, video.Frames/env.FramesPerStep/took, bare)
	}
	for _, copies := range []int{1, 10} {
		t.add(fmt.Sprintf("Report on %d runs", 130*copies), seconds, timed(new(any), *breakout, "report", copiedSweep(copies), "--json"), nil)
	}
}

// copiedSweep has the published runs of Appendix F several times, under new seeds.
func copiedSweep(copies int) string {
	dir := must(os.MkdirTemp(scratch, "sweep"))
	for _, name := range []string{"runs.csv", "curves.csv", "scores.csv"} {
		rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(filepath.Join("results", "appendix-f", name)))))).ReadAll())
		all, runAt, seedAt := slices.Clone(rows), slices.Index(rows[0], "run"), slices.Index(rows[0], "seed")
		for again := 1; again < copies; again++ {
			for _, row := range rows[1:] {
				row = slices.Clone(row)
				if row[runAt] += fmt.Sprint("-", again); seedAt >= 0 {
					row[seedAt] = fmt.Sprint(must(strconv.Atoi(row[seedAt])) + 100*again)
				}
				all = append(all, row)
			}
		}
		var text strings.Builder
		check(csv.NewWriter(&text).WriteAll(all))
		check(os.WriteFile(filepath.Join(dir, name), []byte(text.String()), 0o600))
	}
	return dir
}
