package sweep

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/outfile"
)

//go:embed job.sh
var jobScript string

// Array is a Slurm job array with one task for each pending run. A task is a shard of one run.
type Array struct {
	Command []string // sbatch and its arguments
	Script  string

	dir, sweepFile string
	source         []byte
}

// Array prepares the submission. o.Jobs limits how many tasks run at once, unless it is 0.
// sbatchOptions come after ours, so they win.
func (s *Sweep) Array(overrides config.Values, pending []Job, total int, o Options, sbatchOptions []string) (*Array, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	for _, path := range []*string{&o.Dir, &o.ROM} {
		if *path != "" {
			if *path, err = filepath.Abs(*path); err != nil {
				return nil, err
			}
		}
	}
	// The tasks read a copy, so that editing the sweep file cannot change what their numbers mean.
	a := &Array{dir: filepath.Join(o.Dir, "slurm"), source: s.source}
	sum := sha256.Sum256(s.source)
	a.sweepFile = filepath.Join(a.dir, fmt.Sprintf("sweep-%x.toml", sum[:6]))

	words := []string{program, "sweep", a.sweepFile, "--out", o.Dir, "--seeds", fmt.Sprint(s.Seeds), "--jobs", "1"}
	for _, key := range slices.Sorted(maps.Keys(overrides)) {
		words = append(words, flag(key+"="+overrides[key])...)
	}
	a.Script = strings.NewReplacer("SWEEP_COMMAND", shell(append(words, o.machineFlags()...)), "SWEEP_RUNS", fmt.Sprint(total)).Replace(jobScript)

	tasks := ranges(pending)
	if o.Jobs > 0 {
		tasks += fmt.Sprintf("%%%d", o.Jobs)
	}
	output := filepath.Join(strings.ReplaceAll(a.dir, "%", "%%"), "%A_%a.log")
	a.Command = append([]string{"sbatch", "--parsable", "--array=" + tasks, fmt.Sprint("--cpus-per-task=", o.Threads), "--output=" + output}, sbatchOptions...)
	return a, nil
}

// ranges writes job numbers as Slurm does: 1-3,7.
func ranges(jobs []Job) string {
	var text strings.Builder
	follows := func(i int) bool { return i > 0 && i < len(jobs) && jobs[i].Number == jobs[i-1].Number+1 }
	for i, job := range jobs {
		if !follows(i) {
			fmt.Fprintf(&text, ",%d", job.Number)
		} else if !follows(i + 1) {
			fmt.Fprintf(&text, "-%d", job.Number)
		}
	}
	return strings.TrimPrefix(text.String(), ",")
}

// String is the submission as a shell command.
func (a *Array) String() string { return shell(a.Command) + " <<'SCRIPT'\n" + a.Script + "SCRIPT" }

// Submit hands the array to Slurm and returns its job id.
func (a *Array) Submit(ctx context.Context) (string, error) {
	if _, err := exec.LookPath(a.Command[0]); err != nil {
		return "", errors.New("sbatch is not on PATH: submit from a Slurm login node, or split the sweep with --shard")
	}
	// Slurm accepts a job whose output folder is missing, and then fails it without a word.
	if err := os.MkdirAll(a.dir, 0o777); err != nil {
		return "", err
	}
	if err := outfile.WriteBytes(a.sweepFile, a.source); err != nil {
		return "", err
	}
	var said bytes.Buffer
	sbatch := exec.CommandContext(ctx, a.Command[0], a.Command[1:]...)
	sbatch.Stdin, sbatch.Stderr = strings.NewReader(a.Script), &said
	answer, err := sbatch.Output()
	if err != nil {
		return "", fmt.Errorf("sbatch refused the job (%w): %s", err, bytes.TrimSpace(said.Bytes()))
	}
	id, _, _ := strings.Cut(strings.TrimSpace(string(answer)), ";")
	return id, nil
}
