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

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/stat"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/run/train"
	"github.com/breakout/breakout/internal/sys/progress"
)

// logsDir holds each run's progress and warnings.
const logsDir = "logs"

// Options say where and how a sweep runs.
type Options struct {
	Dir      string
	ROM      string
	Jobs     int // runs at once
	Threads  int // for each run
	Progress io.Writer

	ReportRun   func(*rundir.Dir) error  // called for each run that finishes
	ReportTable func([]ledger.Row) error // called whenever the table grows, never twice at once
}

// Summary is what came of a sweep's jobs. Those that are in neither count were interrupted.
type Summary struct {
	Finished int      `json:"finished"`
	Failed   []string `json:"failed"`
}

type runner struct {
	Options
	meter *progress.Meter

	mu      sync.Mutex
	summary Summary
	shares  []float64
}

// Run trains the jobs. One that fails does not stop the others. When ctx ends, those under way are saved.
func Run(ctx context.Context, jobs []Job, o Options) (Summary, error) {
	if err := os.MkdirAll(filepath.Join(o.Dir, logsDir), 0o777); err != nil {
		return Summary{}, fmt.Errorf("cannot make the sweep's folder: %w; choose another --out", err)
	}
	r := &runner{Options: o, summary: Summary{Failed: []string{}}, shares: make([]float64, len(jobs))}
	for i, job := range jobs {
		r.shares[i] = shareDone(filepath.Join(o.Dir, job.Name()))
	}
	r.meter = progress.New(o.Progress, stat.Mean(r.shares, nil))
	defer r.meter.Clear()
	var group errgroup.Group
	group.SetLimit(o.Jobs)
	for i, job := range jobs {
		group.Go(func() error {
			if ctx.Err() == nil {
				r.attempt(ctx, i, job)
			}
			return nil
		})
	}
	_ = group.Wait() // attempt keeps the failures
	return r.summary, nil
}

// shareDone tells how far an earlier process got with a run.
func shareDone(path string) float64 {
	dir, err := rundir.Open(path)
	if err != nil {
		return 0
	}
	logged, _ := dir.Columns(rundir.EpisodesFile, "steps") // training reports what is wrong with it
	return float64(len(logged["steps"])) / float64(dir.Config.Episodes)
}

func (r *runner) attempt(ctx context.Context, i int, job Job) {
	result, err := r.train(ctx, i, job)
	if err == nil && result.Test == nil {
		return
	}
	if err == nil {
		err = r.record(job, result)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.shares[i] = 1
	if err != nil {
		r.summary.Failed = append(r.summary.Failed, job.Name())
		r.meter.Printf("%s failed: %v", job.Name(), err)
		return
	}
	r.summary.Finished++
	r.meter.Printf("%s: score %.1f after %d steps", job.Name(), result.Test.Mean, result.Steps)
}

func (r *runner) train(ctx context.Context, i int, job Job) (*rundir.Result, error) {
	log, err := os.OpenFile(filepath.Join(r.Dir, logsDir, job.Name()+".log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	o := train.Options{ROM: r.ROM, Threads: r.Threads, StopAfterSteps: train.Never, CheckpointPeriod: time.Minute, Progress: log}
	o.OnEpisode = func(share float64) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.shares[i] = share; r.meter.Due() {
			r.meter.Show(stat.Mean(r.shares, nil), fmt.Sprintf("%d of %d runs finished, %d failed", r.summary.Finished, len(r.shares), len(r.summary.Failed)))
		}
	}
	path := filepath.Join(r.Dir, job.Name())
	if !rundir.IsRun(path) {
		return train.Start(ctx, path, job.Config, o)
	}
	dir, err := rundir.Open(path)
	if err != nil {
		return nil, err
	}
	if dir.Config != job.Config {
		return nil, errors.New("its folder holds a run with other settings: move that away")
	}
	return train.Resume(ctx, path, o)
}

func (r *runner) record(job Job, result *rundir.Result) error {
	dir, err := rundir.Open(filepath.Join(r.Dir, job.Name()))
	if err != nil {
		return err
	}
	row, err := ledger.FromRun(dir, result)
	if err != nil {
		return err
	}
	row.Grid = job.Grid
	if err := r.ReportRun(dir); err != nil {
		return err
	}
	return r.Record(row)
}

// Record adds rows to the sweep's tables, and has the whole reported. Shards on other machines may
// be doing the same.
func (o Options) Record(add ...ledger.Row) error {
	lock := flock.New(filepath.Join(o.Dir, ".lock"), flock.SetFlag(os.O_CREATE|os.O_RDWR))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", o.Dir, err)
	}
	defer lock.Close()
	rows, err := ledger.Read(o.Dir)
	if err == nil && len(add) > 0 {
		rows = ledger.Merge(append(rows, add...))
		err = ledger.Write(o.Dir, rows)
	}
	if err != nil || len(rows) == 0 {
		return err
	}
	return o.ReportTable(rows)
}
