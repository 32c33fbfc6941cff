// Package rundir keeps a run on disk: its config, manifest, logs, checkpoint and result.
package rundir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/errkind"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/sys/infile"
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
	InitFile       = "init.safetensors"
	ModelFile      = "model.safetensors"
	BestFile       = "best.safetensors"
	ResultFile     = "result.json"
	ReportFile     = "report.html"
	lockFile       = ".lock"
	unsavedFile    = ".unsaved"
)

// Files lists all that a run may write.
var Files = append([]string{
	ConfigFile, ManifestFile, DistancesFile, CheckpointFile, InitFile, ModelFile, BestFile, ResultFile, ReportFile, lockFile, unsavedFile,
}, logFiles[:]...)

// Format is the version of the folder's layout and of its CSV and JSON files.
const Format = 1

const maxJSONBytes = 16 << 20

// Manifest says what made a run.
type Manifest struct {
	Format          int           `json:"format"`
	Version         string        `json:"version"`
	Go              string        `json:"go"`
	Emulator        string        `json:"emulator"`
	Game            string        `json:"game"`
	ROM             string        `json:"rom_md5"`
	ROMPath         string        `json:"rom_path,omitempty"` // only when the user named one
	CPU             string        `json:"cpu"`
	Kernels         string        `json:"kernels"`
	Init            string        `json:"init_sha256,omitempty"` // of InitFile, if the run began from a model
	InitAssumptions []string      `json:"init_assumptions,omitempty"`
	Warnings        []string      `json:"warnings,omitempty"`
	Settings        config.Values `json:"settings,omitempty"` // by which an edit to the config is noticed
}

// Dir is an open run folder.
type Dir struct {
	*folder.Folder
	Config   config.Config
	Manifest Manifest
	unlock   func()
}

// IsRun reports whether a folder holds a run. The config is written last, so a run that was
// killed while it was being made does not count.
func IsRun(path string) bool {
	_, configErr := os.Lstat(filepath.Join(path, ConfigFile))
	_, manifestErr := os.Lstat(filepath.Join(path, ManifestFile))
	return configErr == nil && manifestErr == nil
}

// ErrExists is the kind of Create's error for a folder that holds a run.
var ErrExists = errors.New("a run is there")

// Create makes a new run and locks it. It overwrites nothing. initModel may be nil.
func Create(path string, c config.Config, manifest Manifest, initModel folder.Fill, warnings io.Writer) (*Dir, error) {
	f, err := folder.Make(path)
	if err != nil {
		return nil, fmt.Errorf("cannot make the run folder: %w; choose another --out", err)
	}
	manifest.Format = Format
	manifest.Settings = c.Values()
	d := &Dir{Folder: f, Config: c, Manifest: manifest}
	if err := d.create(initModel, warnings); err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) create(initModel folder.Fill, warnings io.Writer) error {
	begunBefore := d.Has(lockFile)
	if err := d.checkUnused(begunBefore); err != nil {
		return err
	}
	if err := d.Lock(warnings); err != nil {
		return err
	}
	// Again, in case another process got there first.
	if err := d.checkUnused(true); err != nil {
		return err
	}
	if err := d.writeJSON(ManifestFile, d.Manifest); err != nil {
		return err
	}
	if initModel != nil {
		if err := d.Write(InitFile, initModel); err != nil {
			return err
		}
	}
	return d.Write(ConfigFile, folder.Bytes(d.Config.TOML()))
}

// checkUnused allows only what a killed Create may have left.
func (d *Dir) checkUnused(begunBefore bool) error {
	if d.Has(ConfigFile) && d.Has(ManifestFile) {
		return errkind.Errorf(ErrExists, "%s already holds a run: go on with `%s`, or choose another --out", d.Path, ResumeCommand(d.Path))
	}
	if d.Config.SnapshotPeriodEpisodes > 0 && d.Has(SnapshotsFolder) {
		return fmt.Errorf("a new run would mix its snapshots with what is in %s: choose another --out", d.File(SnapshotsFolder))
	}
	for _, name := range Files {
		if d.Has(name) && (!begunBefore || !slices.Contains([]string{lockFile, ManifestFile, InitFile}, name)) {
			return fmt.Errorf("a new run would overwrite %s: choose another --out", d.File(name))
		}
	}
	return nil
}

// ResumeCommand goes on with a run.
func ResumeCommand(path string) string {
	return shellescape.QuoteCommand([]string{"breakout", "train", "--resume", path})
}

// startAgain is the cure for a run that cannot go on.
func (d *Dir) startAgain() string {
	words := []string{"breakout", "train", "--config", d.File(ConfigFile)}
	if d.Manifest.Init != "" {
		words = append(words, "--init", d.File(InitFile))
	}
	return fmt.Sprintf("restore it from a copy, or make the same run anew with `%s`", shellescape.QuoteCommand(words))
}

// Open reads a run's config and manifest, without locking it. It refuses a config that has been edited.
func Open(path string) (*Dir, error) { return open(path, (*Dir).CheckSettings) }

// OpenAsMade is Open for a reader that needs only the settings that the run was made with.
func OpenAsMade(path string) (*Dir, error) {
	return open(path, func(d *Dir, made config.Values) (err error) {
		if made != nil {
			d.Config, err = config.Build(made)
		}
		return err
	})
}

func open(path string, settle func(d *Dir, made config.Values) error) (*Dir, error) {
	if !IsRun(path) {
		return nil, fmt.Errorf("%s is not a run folder: it needs %s and %s, which `breakout train --out` writes", path, ConfigFile, ManifestFile)
	}
	f, err := folder.Open(path)
	if err != nil {
		return nil, err
	}
	d := &Dir{Folder: f}
	if err = d.read(); err == nil {
		err = settle(d, d.madeWith())
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *Dir) read() error {
	if err := d.readJSON(ManifestFile, &d.Manifest); err != nil {
		return err
	}
	if d.Manifest.Format != Format {
		return fmt.Errorf("%s has format %d, and this build reads %d: upgrade breakout", d.File(ManifestFile), d.Manifest.Format, Format)
	}
	data, err := d.Read(ConfigFile, "config", config.MaxFileBytes)
	if err != nil {
		return err
	}
	values, err := config.Parse(data)
	if err == nil {
		d.Config, err = config.Build(values)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.File(ConfigFile), err)
	}
	return nil
}

// madeWith is nil if the folder does not tell.
func (d *Dir) madeWith() config.Values {
	if d.Manifest.Settings == nil { // the first release kept them only in the checkpoint
		return d.checkpointHeader().Config
	}
	return d.Manifest.Settings
}

// CheckSettings refuses a config that differs from what the run was made with, if that is known.
// The edit would have no effect, or else put the run's results under the wrong settings.
func (d *Dir) CheckSettings(made config.Values) error {
	if made == nil {
		return nil
	}
	then, err := config.Build(made)
	if err != nil {
		return fmt.Errorf("the settings that %s was made with: %w", d.Path, err)
	}
	edits := config.Differences([]config.Config{then, d.Config})
	if len(edits[0]) == 0 {
		return nil
	}
	return fmt.Errorf("the run was made with %s, and %s says %s: put that back. To go on from its weights under other settings, start a new run with `%s` and those settings",
		config.Describe(edits[0]), d.File(ConfigFile), config.Describe(edits[1]), shellescape.QuoteCommand([]string{"breakout", "train", "--init", d.Path}))
}

// Lock takes the run for this process, until Unlock or Close. Where there are no locks, it warns.
func (d *Dir) Lock(warnings io.Writer) (err error) {
	d.unlock, err = d.TryLock(lockFile)
	switch {
	case errors.Is(err, folder.ErrNoLocks):
		fmt.Fprintf(warnings, "warning: %v, so see to it yourself that no other process trains this run\n", err)
	case errors.Is(err, folder.ErrInUse):
		return fmt.Errorf("%w: wait for it to end, or stop it", err)
	case err != nil:
		return err
	}
	d.RemoveLeftovers(Files...)
	return nil
}

// Unlock gives the run back, and keeps the folder open.
func (d *Dir) Unlock() {
	if d.unlock != nil {
		d.unlock()
		d.unlock = nil
	}
}

// Close gives the run back, and lets go of its folder.
func (d *Dir) Close() {
	d.Unlock()
	d.Folder.Close()
}

func (d *Dir) readJSON(name string, into any) error {
	data, err := d.Read(name, name, maxJSONBytes)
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
	return d.Write(name, folder.Bytes(append(data, '\n')))
}
