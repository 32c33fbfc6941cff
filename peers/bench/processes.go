package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/breakout/breakout/internal/run/rundir"
)

const (
	halfWay    = 200_000
	timedSteps = 6000
)

// run decodes a program's JSON into result, and returns its peak memory in MB.
func run(result any, program string, args ...string) (megabytes float64) {
	cmd := exec.Command(program, args...)
	var out, said strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &said
	check(cmd.Start())
	// The peak that wait4 gives would count this process's own memory, which the child starts with.
	var watcher sync.WaitGroup
	watcher.Go(func() {
		for ; ; time.Sleep(50 * time.Millisecond) {
			status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid)) // gone once the child is
			_, rest, running := strings.Cut(string(status), "VmHWM:")
			if !running {
				return
			}
			megabytes = must(strconv.ParseFloat(strings.Fields(rest)[0], 64)) * 1024 / 1e6
		}
	})
	if err := errors.Join(cmd.Wait(), json.Unmarshal([]byte(out.String()), result)); err != nil {
		log.Fatalf("%s: %v\n%s", cmd, err, &said)
	}
	watcher.Wait()
	return megabytes
}

func train(flag, dir string, steps, threads int) (result rundir.Result, megabytes float64) {
	megabytes = run(&result, *breakout, "train", flag, dir, "--stop-after", fmt.Sprint(steps), "--threads", fmt.Sprint(threads), "--json")
	return result, megabytes
}

// trainOn times a copy of the half-trained run, with the checkpoint that ends it.
func trainOn(threads int) (stepsPerSecond, megabytes float64) {
	dir := must(os.MkdirTemp("", "breakout-bench"))
	defer os.RemoveAll(dir)
	check(os.CopyFS(dir, os.DirFS(*runDir)))
	before, _ := train("--resume", dir, 0, threads)
	after, megabytes := train("--resume", dir, halfWay+timedSteps, threads)
	return timedSteps / (after.Seconds - before.Seconds), megabytes
}

func trainHalfWay() {
	flag := "--out"
	if rundir.IsRun(*runDir) {
		flag = "--resume"
	}
	result, _ := train(flag, *runDir, halfWay, threads)
	if result.Steps != halfWay {
		log.Fatalf("%s is at step %d, not %d: delete it", *runDir, result.Steps, halfWay)
	}
}

func measureCommands(r results) {
	rate, megabytes := trainOn(threads)
	r.add("train", rate)
	r.add("memory", megabytes)
	rate, _ = trainOn(1)
	r.add("train alone", rate)

	var pair sync.WaitGroup
	var rates [2]float64
	for i := range rates {
		pair.Go(func() { rates[i], _ = trainOn(1) })
	}
	pair.Wait()
	r.add("train pair", rates[0]+rates[1])

	dir := must(os.MkdirTemp("", "breakout-bench"))
	defer os.RemoveAll(dir)
	start := time.Now()
	train("--out", dir, 1, threads)
	r.add("start", time.Since(start).Seconds())
}

func runPeer(peer string, settings ...string) (measured map[string]float64, megabytes float64) {
	args := append([]string{"peers/measure.py", peer, filepath.Join(*runDir, rundir.ModelFile)}, settings...)
	megabytes = run(&measured, *python, args...)
	return measured, megabytes
}

// tunePyTorch returns the thread count and the mode with the fastest update.
func tunePyTorch() (best []string) {
	least := math.Inf(1)
	for _, settings := range [][]string{{"1", "eager"}, {fmt.Sprint(threads), "eager"}, {fmt.Sprint(threads), "compile"}} {
		measured, _ := runPeer("tune", settings...)
		log.Printf("  %s threads, %s: %.1f ms", settings[0], settings[1], measured["update"])
		if measured["update"] < least {
			best, least = settings, measured["update"]
		}
	}
	return best
}

func measurePeer(r results, peer string, settings ...string) {
	start := float64(time.Now().UnixMicro()) / 1e6
	measured, megabytes := runPeer(peer, settings...)
	measured["start"], measured["memory"] = measured["first_step_at"]-start, megabytes
	for name, value := range measured {
		r.add(peer+" "+name, value)
	}
}
