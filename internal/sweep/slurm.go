package sweep

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/folder"
)

//go:embed job.sh
var jobScript string

// A Submission is Slurm job arrays with one task for each pending run. A task is a shard of one run.
type Submission struct {
	options       Options
	sbatchOptions []string
	arrays        []array
	sweepFile     string
	source        []byte
}

// An array holds as many runs as the cluster allows.
type array struct {
	options []string // ours, for sbatch
	script  string
}

// Submission prepares the arrays. o.Jobs limits how many tasks run at once, unless it is 0.
// sbatchOptions come after ours, so they win.
func (s *Sweep) Submission(ctx context.Context, overrides config.Values, pending []Job, total int, o Options, sbatchOptions []string) (*Submission, error) {
	return s.submission(askCluster(ctx), overrides, pending, total, o, sbatchOptions)
}

func (s *Sweep) submission(c cluster, overrides config.Values, pending []Job, total int, o Options, sbatchOptions []string) (*Submission, error) {
	if c.maxIndex < 1 {
		return nil, errors.New("this cluster allows no job arrays: submit jobs of your own, each with a --shard")
	}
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
	dir := filepath.Join(o.Dir, "slurm")
	sum := sha256.Sum256(s.source)
	sub := &Submission{options: o, sbatchOptions: sbatchOptions, source: s.source, sweepFile: filepath.Join(dir, fmt.Sprintf("sweep-%x.toml", sum[:6]))}

	command := shellescape.QuoteCommand(slices.Concat([]string{program, "sweep", sub.sweepFile, "--out", o.Dir, "--jobs", "1"}, s.Flags(overrides, o)))
	environment, err := exportedEnvironment()
	if err != nil {
		return nil, err
	}
	output := filepath.Join(strings.ReplaceAll(dir, "%", "%%"), "%A_%a.log")

	for len(pending) > 0 {
		offset := (pending[0].Number - 1) / c.maxIndex * c.maxIndex
		count := slices.IndexFunc(pending, func(job Job) bool { return job.Number > offset+c.maxIndex })
		if count < 0 {
			count = len(pending)
		}
		jobs := pending[:count]
		pending = pending[count:]

		tasks := ranges(jobs, offset)
		if o.Jobs > 0 {
			tasks += fmt.Sprintf("%%%d", o.Jobs)
		}
		a := array{options: []string{"--parsable", "--array=" + tasks, fmt.Sprint("--cpus-per-task=", o.Threads), "--output=" + output}}
		if c.knowsMemory && !asksForMemory(sbatchOptions) {
			a.options = append(a.options, fmt.Sprintf("--mem=%dM", taskMegabytes(jobs, total)))
		}
		a.script = strings.NewReplacer("SWEEP_COMMAND", command, "SWEEP_ENVIRONMENT", environment, "SWEEP_OFFSET", fmt.Sprint(offset), "SWEEP_RUNS", fmt.Sprint(total)).Replace(jobScript)
		sub.arrays = append(sub.arrays, a)
	}
	return sub, nil
}

// exportedEnvironment sets what says where the emulator and the ROMs are, which a task would lose
// under --export=NONE.
func exportedEnvironment() (string, error) {
	home, err := install.Home()
	if err != nil {
		return "", err
	}
	words := []string{"export", install.HomeVariable + "=" + home}
	for _, name := range []string{install.LibraryVariable, install.ROMsVariable} {
		if path := os.Getenv(name); path != "" {
			if path, err = filepath.Abs(path); err != nil {
				return "", err
			}
			words = append(words, name+"="+path)
		}
	}
	if paths := os.Getenv("LD_LIBRARY_PATH"); paths != "" {
		words = append(words, "LD_LIBRARY_PATH="+paths)
	}
	return shellescape.QuoteCommand(words), nil
}

// taskMegabytes is enough for the largest of the runs, and for adding its row to the whole table.
func taskMegabytes(jobs []Job, total int) (most int) {
	const (
		programBytes  = 200 << 20 // the program, the emulator, and garbage
		slurmBytes    = 200 << 20 // slurmstepd counts against the job
		curveRowBytes = 2 << 10   // while the table is rewritten
	)
	for _, job := range jobs {
		most = max(most, programBytes+slurmBytes+job.Config.MemoryBytes(nn.MaxActions)+total*job.Config.Episodes*curveRowBytes)
	}
	return most>>20 + 1
}

// ranges writes job numbers, less an offset, as Slurm does: 1-3,7.
func ranges(jobs []Job, offset int) string {
	var text strings.Builder
	follows := func(i int) bool { return i > 0 && i < len(jobs) && jobs[i].Number == jobs[i-1].Number+1 }
	for i, job := range jobs {
		if !follows(i) {
			fmt.Fprintf(&text, ",%d", job.Number-offset)
		} else if !follows(i + 1) {
			fmt.Fprintf(&text, "-%d", job.Number-offset)
		}
	}
	return strings.TrimPrefix(text.String(), ",")
}

// String is the submission as shell commands.
func (s *Submission) String() string {
	var commands []string
	for _, a := range s.arrays {
		commands = append(commands, shellescape.QuoteCommand(slices.Concat([]string{"sbatch"}, a.options, s.sbatchOptions))+" <<'SCRIPT'\n"+a.script+"SCRIPT")
	}
	return strings.Join(commands, "\n")
}

// Submit hands the arrays to Slurm and returns their job ids.
func (s *Submission) Submit(ctx context.Context) (ids []string, err error) {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return nil, errors.New("sbatch is not on PATH: submit from a Slurm login node, or split the sweep with --shard")
	}
	s.options.Shared = true
	table, err := openTable(s.options)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	if err := table.plan(ctx, s.options.Plan); err != nil {
		return nil, err
	}
	// Slurm accepts a job whose output folder is missing, and then fails it without a word.
	if err := os.MkdirAll(filepath.Dir(s.sweepFile), 0o777); err != nil {
		return nil, err
	}
	if err := folder.WriteFile(s.sweepFile, folder.Bytes(s.source)); err != nil {
		return nil, err
	}
	for _, a := range s.arrays {
		// Slurm limits each array by itself, so under --jobs they take turns.
		if s.options.Jobs > 0 && len(ids) > 0 {
			a.options = append(a.options, "--dependency=afterany:"+ids[len(ids)-1])
		}
		id, err := s.submit(ctx, a)
		if err != nil && len(ids) > 0 {
			return ids, fmt.Errorf("%w\nThe jobs %s were submitted. Once they have ended, the same command submits the rest", err, strings.Join(ids, ", "))
		}
		if err != nil {
			return nil, err
		}
		ids = append(ids, id)
	}
	return ids, nil
}

func (s *Submission) submit(ctx context.Context, a array) (id string, err error) {
	var said bytes.Buffer
	sbatch := exec.CommandContext(ctx, "sbatch", slices.Concat(a.options, s.sbatchOptions)...)
	sbatch.Stdin = strings.NewReader(a.script)
	sbatch.Stderr = &said
	answer, err := sbatch.Output()
	if err != nil {
		return "", fmt.Errorf("sbatch refused the job (%w): %s", err, bytes.TrimSpace(said.Bytes()))
	}
	id, _, _ = strings.Cut(strings.TrimSpace(string(answer)), ";")
	return id, nil
}
