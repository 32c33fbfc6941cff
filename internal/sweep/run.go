package sweep

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/status"
	"github.com/breakout/breakout/internal/run/train"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/progress"
)

const logsDir = ledger.LogsFolder

// Options say where and how a sweep runs.
type Options struct {
	Dir      string
	ROM      string
	Jobs     int  // runs at once
	Threads  int  // for each run; SettleThreads replaces a 0
	Shared   bool // other processes are meant to add to the same table
	Plan     Plan
	Progress io.Writer

	ReportRun   func(*rundir.Dir) error                  // called for each run that finishes
	ReportTable func(*folder.Folder, []ledger.Row) error // called whenever the table grows, never twice at once
}

// Summary is what came of a sweep's jobs. Those that are in no count were interrupted.
type Summary struct {
	Finished int      `json:"finished"`
	Failed   []string `json:"failed"`
	Busy     int      `json:"busy,omitempty"` // another process was training them
}

type runner struct {
	Options
	table *sharedTable
	meter *progress.Meter

	mu      sync.Mutex
	summary Summary
	shares  []float64
}

// Run trains the jobs. One that fails does not stop the others. When ctx ends, those under way are saved.
func Run(ctx context.Context, jobs []Job, o Options) (Summary, error) {
	table, err := openTable(o)
	if err != nil {
		return Summary{}, err
	}
	defer table.Close()
	unlock, _ := table.TryLock(aliveFile) // if another shard has it, that one shows the sweep to be alive
	defer unlock()
	if err := table.plan(ctx, o.Plan); err != nil {
		return Summary{}, err
	}
	if err := os.MkdirAll(filepath.Join(o.Dir, logsDir), 0o777); err != nil {
		return Summary{}, err
	}
	r := &runner{Options: o, table: table, summary: Summary{Failed: []string{}}, shares: make([]float64, len(jobs))}
	for i, job := range jobs {
		earlier, _ := status.Read(filepath.Join(o.Dir, job.Name())) // most have not begun, and training reports what is wrong with one
		r.shares[i] = earlier.ShareDone
	}
	r.meter = progress.New(o.Progress, stat.Mean(r.shares, nil))
	defer r.meter.Clear()

	var group errgroup.Group
	group.SetLimit(o.Jobs)
	for i, job := range jobs {
		group.Go(func() error {
			if table.Moved() {
				return fmt.Errorf("%s was renamed or deleted while the sweep ran: run the sweep again, with --out where it is now", o.Dir)
			}
			if ctx.Err() == nil {
				r.attempt(ctx, i, job)
			}
			return nil
		})
	}
	if err = group.Wait(); err == nil && r.summary.Finished == 0 && ctx.Err() == nil {
		err = table.record(ctx) // for its report
	}
	return r.summary, err
}

func (r *runner) attempt(ctx context.Context, i int, job Job) {
	outcome, err := r.train(ctx, i, job)
	if err == nil {
		defer outcome.Dir.Close()
		if outcome.Test == nil {
			return
		}
		err = r.record(ctx, job, outcome)
	}

	r.mu.Lock()
	defer r.mu.Unlock()
	r.shares[i] = 1
	switch {
	case errors.Is(err, context.Canceled):
	case errors.Is(err, folder.ErrInUse), errors.Is(err, rundir.ErrExists):
		r.summary.Busy++
		r.meter.Printf("%s is left to another process, which is training it", job.Name())
	case err != nil:
		r.summary.Failed = append(r.summary.Failed, job.Name())
		r.meter.Printf("%s failed: %v", job.Name(), err)
	default:
		r.summary.Finished++
		r.meter.Printf("%s: score %.1f after %d steps", job.Name(), outcome.Test.Mean, outcome.Steps)
	}
}

func (r *runner) train(ctx context.Context, i int, job Job) (train.Outcome, error) {
	log, err := os.OpenFile(filepath.Join(r.Dir, logsDir, job.Name()+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return train.Outcome{}, err
	}
	defer log.Close()
	o := train.Options{ROM: r.ROM, Threads: r.Threads, StopAfterSteps: train.Never, CheckpointPeriod: time.Minute, Progress: log}
	o.OnEpisode = func(share float64) { r.show(i, share) }
	path := filepath.Join(r.Dir, job.Name())
	if !rundir.IsRun(path) {
		return train.Start(ctx, path, job.Config, o)
	}
	dir, err := rundir.Open(path)
	if err != nil {
		return train.Outcome{}, err
	}
	dir.Close()
	if dir.Config != job.Config || dir.Manifest.Init != "" {
		return train.Outcome{}, errors.New("its folder holds a run with other settings: move that away")
	}
	return train.Resume(ctx, path, o)
}

func (r *runner) show(job int, share float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shares[job] = share
	if r.meter.Due() {
		r.meter.Show(stat.Mean(r.shares, nil), fmt.Sprintf("%d of %s finished, %d failed", r.summary.Finished, english.Plural(len(r.shares), "run", ""), len(r.summary.Failed)))
	}
}

func (r *runner) record(ctx context.Context, job Job, outcome train.Outcome) error {
	row, err := ledger.FromRun(outcome.Dir)
	if err != nil {
		return err
	}
	row.Grid = job.Grid
	if err := r.ReportRun(outcome.Dir); err != nil {
		return err
	}
	return r.table.record(ctx, row)
}
