package folder

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// The reasons for which a folder is not locked.
var (
	ErrInUse   = errors.New("in use by another process")
	ErrNoLocks = errors.New("on a file system without flock")
)

// Flock is the system call. Tests replace it.
var Flock = unix.Flock

// TryLock takes the lock that a file stands for, and returns what gives it back. The system does so
// if the process dies. After an error, unlock does nothing.
func (f *Folder) TryLock(name string) (unlock func(), err error) {
	unlock = func() {}
	file, err := f.OpenFile(name, os.O_CREATE|os.O_RDWR) // NFS locks only what is writable
	if err != nil {
		return unlock, Explain(f.File(name), err)
	}
	err = Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
	if err == nil {
		return func() { _ = file.Close() }, nil
	}
	_ = file.Close()
	switch {
	case errors.Is(err, unix.EWOULDBLOCK):
		return unlock, fmt.Errorf("%s is %w", f.Path, ErrInUse)
	case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.ENOLCK), errors.Is(err, unix.EOPNOTSUPP):
		return unlock, fmt.Errorf("%s is %w (%w)", f.Path, ErrNoLocks, err)
	}
	return unlock, fmt.Errorf("cannot lock %s: %w", f.Path, err)
}

// Lock is TryLock, but waits for another holder until ctx ends.
func (f *Folder) Lock(ctx context.Context, name string) (unlock func(), err error) {
	const retryPeriod = 50 * time.Millisecond
	for {
		if unlock, err = f.TryLock(name); !errors.Is(err, ErrInUse) {
			return unlock, err
		}
		select {
		case <-ctx.Done():
			return unlock, ctx.Err()
		case <-time.After(retryPeriod):
		}
	}
}
