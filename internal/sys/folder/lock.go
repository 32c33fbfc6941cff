package folder

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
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
	if err := lockPastOnlookers(int(file.Fd())); err != nil {
		_ = file.Close()
		return unlock, f.explainLock(err)
	}
	return func() { _ = file.Close() }, nil
}

// lockPastOnlookers waits out the shared locks that IsLocked takes for an instant.
func lockPastOnlookers(file int) error {
	const patience = 5 * time.Second
	for start := time.Now(); ; time.Sleep(time.Millisecond) {
		err := Flock(file, unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) || time.Since(start) > patience || Flock(file, unix.LOCK_SH|unix.LOCK_NB) != nil {
			return err
		}
		_ = Flock(file, unix.LOCK_UN) // or two that wait would block each other
	}
}

func (f *Folder) explainLock(err error) error {
	switch {
	case errors.Is(err, unix.EWOULDBLOCK):
		return fmt.Errorf("%s is %w", f.Path, ErrInUse)
	case errors.Is(err, unix.ENOSYS), errors.Is(err, unix.ENOLCK), errors.Is(err, unix.EOPNOTSUPP):
		return fmt.Errorf("%s is %w (%w)", f.Path, ErrNoLocks, err)
	}
	return fmt.Errorf("cannot lock %s: %w", f.Path, err)
}

// IsLocked reports whether a process holds the lock that a file stands for. It writes nothing, and
// keeps nobody from taking the lock.
func (f *Folder) IsLocked(name string) (bool, error) {
	file, _, err := f.OpenInput(name, "lock", math.MaxInt64)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	defer file.Close()
	if err = Flock(int(file.Fd()), unix.LOCK_SH|unix.LOCK_NB); err == nil || errors.Is(err, unix.EWOULDBLOCK) {
		return err != nil, nil
	}
	return false, f.explainLock(err)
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
