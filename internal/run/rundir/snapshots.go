package rundir

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/breakout/breakout/internal/sys/folder"
)

// SnapshotsFolder holds a run's models from along the way.
const SnapshotsFolder = "snapshots"

// snapshotName has enough digits that the names sort by their steps.
const snapshotName = "step-%010d.safetensors"

// WriteSnapshot keeps the model of a step. A run that was killed writes the same one again.
func (d *Dir) WriteSnapshot(steps int, model folder.Fill) error {
	snapshots, err := d.Sub(SnapshotsFolder)
	if err != nil {
		return err
	}
	defer snapshots.Close()
	name := fmt.Sprintf(snapshotName, steps)
	snapshots.RemoveLeftovers(name)
	return snapshots.Write(name, model)
}

// Snapshot is a model from some step of a run.
type Snapshot struct {
	Path  string
	Steps int
}

// Snapshots lists those of the run at a path, earliest first.
func Snapshots(run string) (all []Snapshot) {
	entries, _ := os.ReadDir(filepath.Join(run, SnapshotsFolder)) // most runs have none
	for _, entry := range entries {
		if steps, ok := snapshotSteps(entry.Name()); ok {
			all = append(all, Snapshot{filepath.Join(run, SnapshotsFolder, entry.Name()), steps})
		}
	}
	return all
}

func snapshotSteps(name string) (steps int, ok bool) {
	_, err := fmt.Sscanf(name, snapshotName, &steps)
	return steps, err == nil && name == fmt.Sprintf(snapshotName, steps)
}
