package sweep

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/sys/folder"
)

const (
	lockFile  = ".lock"    // held to change the tables
	aliveFile = ".running" // held while a process trains the sweep
)

// sharedTable is a sweep's folder, whose tables shards on other machines may be adding to as well.
type sharedTable struct {
	*folder.Folder
	report func(*folder.Folder, []ledger.Row) error
	mu     sync.Mutex // for file systems without locks
}

func openTable(o Options) (*sharedTable, error) {
	dir, err := folder.Make(o.Dir)
	if err != nil {
		return nil, fmt.Errorf("cannot make the sweep's folder: %w; choose another --out", err)
	}
	unlock, err := dir.TryLock(lockFile)
	unlock()
	switch {
	case errors.Is(err, folder.ErrNoLocks) && o.Shared:
		dir.Close()
		return nil, fmt.Errorf("%w, and shards need that to share a table: choose another file system, mount Lustre with -o flock, "+
			"or run each shard with an --out of its own and join them with `breakout report`", err)
	case errors.Is(err, folder.ErrNoLocks):
		fmt.Fprintf(o.Progress, "warning: %v, so no other sweep or shard may use that folder at the same time; a shared table needs flock\n", err)
	}
	return &sharedTable{Folder: dir, report: o.ReportTable}, nil
}

// locked calls change while no other process or goroutine does.
func (t *sharedTable) locked(ctx context.Context, change func() error) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	unlock, err := t.Lock(ctx, lockFile)
	defer unlock()
	if err != nil && !errors.Is(err, folder.ErrNoLocks) {
		return err
	}
	return change()
}

func (t *sharedTable) plan(ctx context.Context, p Plan) error {
	return t.locked(ctx, func() error { return p.addTo(t.Folder) })
}

// record adds rows to the tables, and has the whole reported.
func (t *sharedTable) record(ctx context.Context, add ...ledger.Row) error {
	return t.locked(ctx, func() error { return t.add(add) })
}

func (t *sharedTable) add(add []ledger.Row) error {
	t.RemoveLeftovers(ledger.Files...)
	rows, err := ledger.Read(t.Folder)
	if err == nil && len(add) > 0 {
		rows = ledger.Merge(append(rows, add...))
		err = ledger.Write(t.Folder, rows)
	}
	if err != nil || len(rows) == 0 {
		return err
	}
	return t.report(t.Folder, rows)
}
