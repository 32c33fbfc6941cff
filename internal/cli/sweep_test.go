package cli_test

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

// sweepArgs are those of a sweep of three runs.
func sweepArgs(t *testing.T, dir string, more ...string) []string {
	file := testkit.File(t, "sweep.toml", []byte("buffer_size = [50, 70, 90]"))
	return slices.Concat([]string{"sweep", file, "--out", dir}, quick, more)
}

// logged is the size of a run's episodes.csv, in rows.
func logged(path string) int {
	dir, err := rundir.Open(path)
	if err != nil {
		return 0
	}
	columns, _ := dir.Columns(rundir.EpisodesFile, "steps")
	return len(columns["steps"])
}

func runsIn(t *testing.T, dir string) []string {
	return testkit.Must(filepath.Glob(filepath.Join(dir, "*-seed0")))(t)
}

func sameSweeps(t *testing.T, dir, want string) {
	t.Helper()
	rows, runs := testkit.Must(ledger.ReadPath(dir))(t), runsIn(t, want)
	if len(rows) != 3 || len(runs) != 3 {
		t.Fatalf("%d rows and %d runs, want 3", len(rows), len(runs))
	}
	for _, run := range runs {
		for _, file := range []string{rundir.ModelFile, rundir.GamesFile} {
			if !bytes.Equal(testkit.Read(t, run, file), testkit.Read(t, dir, filepath.Base(run), file)) {
				t.Errorf("%s of %s differs", file, filepath.Base(run))
			}
		}
	}
}

func TestAKilledSweepGoesOnToTheSameModels(t *testing.T) {
	straight, dir := t.TempDir(), t.TempDir()
	answer(t, sweepArgs(t, straight, "--episodes", "10")...)
	args := sweepArgs(t, dir, "--episodes", "10", "--jobs", "1")
	sweep := breakout(t, args...)
	testkit.Check(t, sweep.Start())
	eventually(t, "the second run is under way", func() bool {
		runs := runsIn(t, dir)
		return len(runs) >= 2 && logged(runs[1]) > 0
	})
	testkit.Check(t, sweep.Process.Kill())
	testkit.Refused(t, sweep.Wait(), "killed")
	done := len(testkit.Must(ledger.ReadPath(dir))(t))
	if got := answer(t, args...); done == 0 || got["skipped"] != float64(done) || got["finished"] != float64(3-done) {
		t.Errorf("with %d rows recorded, got %v", done, got)
	}
	sameSweeps(t, dir, straight)
}

func TestASecondSweepOnAFolderSaysWhatIsGoingOn(t *testing.T) {
	dir := t.TempDir()
	args := sweepArgs(t, dir, "--episodes", "9000", "--patience", "0", "--shard", "1/3")
	first := breakout(t, args...)
	testkit.Check(t, first.Start())
	eventually(t, "the run is under way", func() bool {
		runs := runsIn(t, dir)
		return len(runs) > 0 && logged(runs[0]) > 0
	})
	if report := answer(t, "report", dir); report["under_way"] != 1.0 || report["pending"] != 2.0 {
		t.Errorf("during the first run, the report says %v", report)
	}
	said, err := breakout(t, args...).CombinedOutput()
	if err == nil || !bytes.Contains(said, []byte("a second sweep")) || !bytes.Contains(said, []byte("0 failed")) {
		t.Errorf("%v: %s", err, said)
	}
	testkit.Check(t, first.Process.Kill())
	testkit.Refused(t, first.Wait(), "killed")
}
