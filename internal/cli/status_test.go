package cli_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

// endless are the settings of a run that ends episodes quickly, and never its training.
var endless = slices.Concat(quick, strings.Fields("--episodes 1e5 --episode-steps 200 --patience 0 --threads 1"))

// listing changes when anything in a folder does.
func listing(t *testing.T, dir string) (all string) {
	testkit.Check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		all += fmt.Sprintln(path, info.Size(), info.ModTime())
		return err
	}))
	return all
}

func wantState(t *testing.T, dir, want string) map[string]any {
	t.Helper()
	before := listing(t, dir)
	status := answer(t, "status", dir)
	if status["state"] != want || listing(t, dir) != before {
		t.Errorf("want %s and no change in the folder; got %v", want, status)
	}
	return status
}

func TestStatusTellsARunsStatesApart(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "my run")
	stop := func(signal syscall.Signal, after float64, args ...string) {
		train := breakout(t, args...)
		underWay(t, train)
		eventually(t, "it has trained a while", func() bool {
			status := answer(t, "status", dir)
			if status["state"] != "running" {
				t.Fatalf("got %v", status)
			}
			return status["steps"].(float64) >= after && status["recent_score"] != nil && status["seconds_left"] != nil
		})
		testkit.Check(t, train.Process.Signal(signal))
		_ = train.Wait()
	}
	stop(syscall.SIGINT, 400, append([]string{"train", "--out", dir}, endless...)...)
	paused := wantState(t, dir, "paused")
	if want := answer(t, "train", "--resume", dir, "--stop-after", "0")["steps"]; paused["steps"] != want || paused["command"] != rundir.ResumeCommand(dir) {
		t.Errorf("it is at step %v, and the status is %v", want, paused)
	}
	// At once, so that the files are just as the pause left them.
	stop(syscall.SIGKILL, 0, "train", "--resume", dir)
	if crashed := wantState(t, dir, "crashed"); crashed["steps"] != paused["steps"] {
		t.Errorf("got %v after %v", crashed, paused)
	}

	finished, diverged := t.TempDir(), t.TempDir()
	result := answer(t, append([]string{"train", "--out", finished}, quick...)...)
	if status := wantState(t, finished, "finished"); status["steps"] != 180.0 || status["test_score"] != result["test"].(map[string]any)["mean"] {
		t.Errorf("got %v", status)
	}
	_ = breakout(t, slices.Concat([]string{"train", "--out", diverged}, quick, strings.Fields("--head linear --optimizer heavy-ball --loss squared --learning-rate 1000"))...).Run()
	if status := wantState(t, diverged, "crashed"); !strings.Contains(fmt.Sprint(status["error"]), "diverged") {
		t.Errorf("got %v", status)
	}
}

func TestStatusCountsASweepsRunsAndItsCommandGoesOn(t *testing.T) {
	t.Parallel()
	file := testkit.File(t, "my sweep.toml", []byte("seeds = 2\n[[grid]]\nepisodes = [2, 40]\n"))
	dir := filepath.Join(t.TempDir(), "out")
	for signal, want := range map[syscall.Signal]string{syscall.SIGINT: "paused", syscall.SIGKILL: "crashed"} {
		testkit.Check(t, os.RemoveAll(dir))
		sweep := breakout(t, slices.Concat([]string{"sweep", filepath.Base(file), "--out", dir, "--jobs", "1"}, quick[2:])...)
		sweep.Dir = filepath.Dir(file)
		underWay(t, sweep)
		eventually(t, "the second run is training", func() bool {
			said, _ := breakout(t, "status", dir).Output()
			return bytes.Contains(said, []byte("State:     running\nRuns:      1 finished, 1 running"))
		})
		testkit.Check(t, sweep.Process.Signal(signal))
		_ = sweep.Wait()
		if status := wantState(t, dir, want); status[want] != 1.0 || status["finished"] != 1.0 || status["pending"] != 2.0 || status["seconds_left"] == nil {
			t.Errorf("got %v", status)
		}
	}
	again := breakout(t)
	again.Path, again.Args = "/bin/sh", []string{"sh", "-c", bin + "/" + answer(t, "status", dir)["command"].(string)}
	testkit.Check(t, again.Run())
	if status := wantState(t, dir, "finished"); status["finished"] != 4.0 || status["steps"] != 2*42*60.0 {
		t.Errorf("got %v", status)
	}
}
