package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"time"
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
		for ; ; time.Sleep(10 * time.Millisecond) {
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

// timed is run, but returns the seconds from the program's start to its end.
func timed(result any, program string, args ...string) float64 {
	start := time.Now()
	run(result, program, args...)
	return time.Since(start).Seconds()
}

// measured is what measure.py prints.
type measured map[string]float64

func runPeer(peer string, s stage, settings ...string) (m measured) {
	start := float64(time.Now().UnixMicro()) / 1e6
	memory := run(&m, *python, append([]string{"peers/measure.py", peer, s.dir(), scratch}, settings...)...)
	m["memory"], m["start"], m["resume"] = memory, m["first_step_at"]-start, m["resumed_at"]-start
	return m
}

// tunePyTorch returns the thread count and the mode with the fastest update.
func tunePyTorch() (best []string) {
	least := math.Inf(1)
	for _, settings := range [][]string{{"1", "eager"}, {fmt.Sprint(threads), "eager"}, {fmt.Sprint(threads), "compile"}} {
		update := runPeer("tune", halfWay, settings...)["update"]
		log.Printf("  %s threads, %s: %.1f ms", settings[0], settings[1], update)
		if update < least {
			best, least = settings, update
		}
	}
	return best
}
