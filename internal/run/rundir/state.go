package rundir

import (
	"errors"
	"time"

	"github.com/breakout/breakout/internal/sys/folder"
)

// A State is what has become of a run.
type State string

// The states.
const (
	StateRunning  State = "running"
	StatePaused   State = "paused"
	StateFinished State = "finished"
	StateCrashed  State = "crashed" // killed, or stopped by an error
)

// MarkUnsaved leaves a mark by which a run counts as crashed once nobody holds its lock. It holds
// the error that stopped the run, or nothing. A run can do without, so there is no failure.
func (d *Dir) MarkUnsaved(cause string) { _ = d.Write(unsavedFile, folder.Bytes([]byte(cause))) }

// MarkSaved takes that mark away.
func (d *Dir) MarkSaved() { _ = d.Remove(unsavedFile) }

// State tells what has become of the run and, if an error stopped it, which. It changes nothing.
func (d *Dir) State() (state State, cause string, err error) {
	const maxCauseBytes = 1 << 16
	// The lock is asked about on both sides, since a run may start or stop at any moment.
	wasRunning, errBefore := d.isRunning()
	mark, noMark := d.Read(unsavedFile, "mark", maxCauseBytes)
	isRunning, errAfter := d.isRunning()
	switch {
	case d.Has(ResultFile):
		return StateFinished, "", nil
	case errBefore != nil || errAfter != nil:
		return "", "", errors.Join(errBefore, errAfter)
	case wasRunning || isRunning:
		return StateRunning, "", nil
	case noMark == nil || !d.Has(CheckpointFile):
		return StateCrashed, string(mark), nil
	}
	return StatePaused, "", nil
}

func (d *Dir) isRunning() (bool, error) {
	locked, err := d.IsLocked(lockFile)
	if !errors.Is(err, folder.ErrNoLocks) {
		return locked, err
	}
	// Without locks, all there is to go by is that a live run keeps writing.
	const longestSilence = 10 * time.Minute
	if mark, err := d.Stat(unsavedFile); err == nil && mark.Size() == 0 {
		for _, name := range []string{unsavedFile, EpisodesFile, CheckpointFile} {
			if info, err := d.Stat(name); err == nil && time.Since(info.ModTime()) < longestSilence {
				return true, nil
			}
		}
	}
	return false, nil
}

// Saved is how far the run had got at its checkpoint.
func (d *Dir) Saved() Stage {
	if stage := d.checkpointHeader().State; stage != nil {
		return *stage
	}
	return Stage{}
}
