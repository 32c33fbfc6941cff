//go:build slurm

package cli_test

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

// It needs the cluster that `make test-slurm` starts.
func TestSlurmGivesTheModelsOfALocalSweep(t *testing.T) {
	local, dir := t.TempDir(), filepath.Join(t.TempDir(), "with space")
	answer(t, sweepArgs(t, local, "--episodes", "40")...)
	submitted := answer(t, sweepArgs(t, dir, "--episodes", "40", "--slurm", "--", "--time", "10")...)
	job := submitted["jobs"].([]any)[0].(string)
	if arrays := submitted["jobs"].([]any); len(arrays) != 2 {
		t.Fatalf("the cluster allows two tasks in an array, and three runs went in %v", arrays)
	}
	slurm := func(args ...string) []byte { return testkit.Must(exec.Command(args[0], args[1:]...).Output())(t) }

	eventually(t, "two tasks share the node's memory", func() bool {
		return bytes.Count(slurm("squeue", "--noheader", "--states=running"), []byte("\n")) == 2
	})

	// The first task is told that its time is up, as Slurm would tell it, and the second is pre-empted.
	for i, disturb := range [][]string{{"scancel", "--batch", "--signal", "USR1", job + "_1"}, {"scontrol", "requeue", job + "_2"}} {
		eventually(t, "the task is under way", func() bool {
			runs := runsIn(t, dir)
			return len(runs) > 1 && logged(runs[i]) > 2
		})
		slurm(disturb...)
	}
	eventually(t, "the queue is empty", func() bool { return len(slurm("squeue", "--noheader")) == 0 })

	sameSweeps(t, dir, local)
	for _, run := range runsIn(t, dir)[:2] {
		if log := testkit.Read(t, dir, "logs", filepath.Base(run)+".log"); !regexp.MustCompile(`from step [1-9]`).Match(log) {
			t.Errorf("%s was not resumed in mid-run:\n%s", filepath.Base(run), log)
		}
	}
}
