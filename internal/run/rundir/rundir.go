// Package rundir keeps a run on disk: its config, manifest, logs, checkpoint and result.
package rundir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/outfile"
)

// The files of a run.
const (
	ConfigFile     = "config.toml"
	ManifestFile   = "manifest.json"
	EpisodesFile   = "episodes.csv"
	GamesFile      = "games.csv"
	EvalsFile      = "evals.csv"
	EventsFile     = "events.out.tfevents.breakout"
	SketchesFile   = "sketches.f32"
	QValuesFile    = "q_values.f32"
	DistancesFile  = "distances.csv"
	CheckpointFile = "checkpoint.ckpt"
	ModelFile      = "model.safetensors"
	BestFile       = "best.safetensors"
	ResultFile     = "result.json"
	ReportFile     = "report.html"
	lockFile       = ".lock"
)

// Format is the version of the folder's layout and of its CSV and JSON files.
const Format = 1

const maxJSONBytes = 16 << 20

// Manifest says what made a run.
type Manifest struct {
	Format   int    `json:"format"`
	Version  string `json:"version"`
	Go       string `json:"go"`
	Emulator string `json:"emulator"`
	Game     string `json:"game"`
	ROM      string `json:"rom_md5"`
	ROMPath  string `json:"rom_path,omitempty"` // only when the user named one
	CPU      string `json:"cpu"`
	Kernels  string `json:"kernels"`
}

// Why a run stopped.
const (
	EpisodeCap  = "episode_cap"
	EarlyStop   = "early_stop"
	Paused      = "paused"
	Interrupted = "interrupted"
)

// Result is how far a run got. Only a finished run has a Test, and only that is stored.
type Result struct {
	Steps      int     `json:"steps"`
	Episodes   int     `json:"episodes"`
	Games      int     `json:"games"`
	Seconds    float64 `json:"seconds"`
	StopReason string  `json:"stop_reason"`
	Rates
	Test *eval.Result `json:"test,omitempty"`
	Best *Best        `json:"best,omitempty"`
}

// Best is the model that the evaluations during training picked. Its test is not on their games.
type Best struct {
	Steps int          `json:"steps"`
	Test  *eval.Result `json:"test"`
}

// Dir is a run folder.
type Dir struct {
	Path     string
	Config   config.Config
	Manifest Manifest
	lock     *flock.Flock
}

// File is the path of one of the run's files.
func (d *Dir) File(name string) string { return filepath.Join(d.Path, name) }

// Has reports whether one of the run's files exists.
func (d *Dir) Has(name string) bool {
	_, err := os.Lstat(d.File(name))
	return err == nil
}

// IsRun reports whether a folder holds a run. The config is written last, so a run that was
// killed while it was being made does not count.
func IsRun(path string) bool {
	d := Dir{Path: path}
	return d.Has(ConfigFile) && d.Has(ManifestFile)
}

// Create makes a new run and locks it. It overwrites nothing.
func Create(path string, c config.Config, manifest Manifest) (*Dir, error) {
	manifest.Format = Format
	d := &Dir{Path: path, Config: c, Manifest: manifest}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the run folder: %w; choose another --out", err)
	}
	if err := d.checkUnused(); err != nil {
		return nil, err
	}
	if err := d.Lock(); err != nil {
		return nil, err
	}
	err := d.checkUnused() // again, in case another process got there first
	if err == nil {
		err = d.writeJSON(ManifestFile, manifest)
	}
	if err == nil {
		err = outfile.WriteBytes(d.File(ConfigFile), c.TOML())
	}
	if err != nil {
		d.Unlock()
		return nil, err
	}
	return d, nil
}

func (d *Dir) checkUnused() error {
	if IsRun(d.Path) {
		return fmt.Errorf("%s already holds a run: go on with `breakout train --resume %[1]s`, or choose another --out", d.Path)
	}
	names := append([]string{ConfigFile, CheckpointFile, ModelFile, BestFile, ResultFile, ReportFile, DistancesFile}, logFiles[:]...)
	if !d.Has(lockFile) {
		names = append(names, ManifestFile)
	}
	for _, name := range names {
		if d.Has(name) {
			return fmt.Errorf("a new run would overwrite %s: choose another --out", d.File(name))
		}
	}
	return nil
}

// Open reads a run's config and manifest, without locking it.
func Open(path string) (*Dir, error) {
	d := &Dir{Path: path}
	if !IsRun(path) {
		return nil, fmt.Errorf("%s is not a run folder: it needs %s and %s, which `breakout train --out` writes", path, ConfigFile, ManifestFile)
	}
	if err := d.readJSON(ManifestFile, &d.Manifest); err != nil {
		return nil, err
	}
	if d.Manifest.Format != Format {
		return nil, fmt.Errorf("%s has format %d, and this build reads %d: upgrade breakout", d.File(ManifestFile), d.Manifest.Format, Format)
	}
	values, err := config.ReadFile(d.File(ConfigFile))
	if err != nil {
		return nil, err
	}
	if d.Config, err = config.Build(values); err != nil {
		return nil, fmt.Errorf("%s: %w", d.File(ConfigFile), err)
	}
	return d, nil
}

// OwnROM is the --rom that the run began with, if it had one and that is still there.
func (d *Dir) OwnROM() string {
	if _, err := os.Stat(d.Manifest.ROMPath); err != nil {
		return ""
	}
	return d.Manifest.ROMPath
}

// ErrInUse says that another process holds the run.
var ErrInUse = errors.New("in use by another process")

// Lock takes the run for this process. The system frees the lock if the process dies.
func (d *Dir) Lock() error {
	d.lock = flock.New(d.File(lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR)) // NFS locks only what is writable
	locked, err := d.lock.TryLock()
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", d.Path, err)
	}
	if !locked {
		return fmt.Errorf("%s is %w: wait for it to end, or stop it", d.Path, ErrInUse)
	}
	return nil
}

// Unlock gives the run back.
func (d *Dir) Unlock() { _ = d.lock.Close() }

// Result returns the result of a finished run, and nil for an unfinished one.
func (d *Dir) Result() (*Result, error) {
	var r Result
	err := d.readJSON(ResultFile, &r)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case r.Test == nil || len(r.Test.Scores) == 0 || r.Best != nil && r.Best.Test == nil:
		return nil, fmt.Errorf("%s has no test scores: delete it and resume the run", d.File(ResultFile))
	}
	return &r, nil
}

// WriteResult marks the run as finished.
func (d *Dir) WriteResult(r *Result) error { return d.writeJSON(ResultFile, r) }

func (d *Dir) readJSON(name string, into any) error {
	data, err := infile.Read(d.File(name), name, maxJSONBytes)
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(infile.Text(data)), into); err != nil {
		return fmt.Errorf("%s is damaged (%w): restore it from a copy", d.File(name), err)
	}
	return nil
}

func (d *Dir) writeJSON(name string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return outfile.WriteBytes(d.File(name), append(data, '\n'))
}
