// Package outfile replaces files so that a crash or a full disk leaves the old one or the new one.
package outfile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Suffix ends the name of a file that is still being written. The name is fixed, so that the next
// write clears what a killed process left.
const Suffix = ".partial"

// Write fills a new file, syncs it and renames it to path.
func Write(path string, fill func(io.Writer) error) error {
	// A device or a pipe, such as /dev/stdout, must not be replaced.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return Explain(path, create(path, fill, false))
	}
	err := create(path+Suffix, fill, true)
	if err == nil {
		err = os.Rename(path+Suffix, path)
	}
	if err != nil {
		_ = os.Remove(path + Suffix) // it may never have been made
		return Explain(path, err)
	}
	// Some file systems cannot sync a folder; the rename is atomic all the same.
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
	return nil
}

// WriteBytes is Write for contents that are already in memory.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

func create(path string, fill func(io.Writer) error, sync bool) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 1<<16)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && sync {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// Explain words a file system's error in writing path, with its cure. It returns others as they are.
func Explain(path string, err error) error {
	var cause *fs.PathError
	switch {
	case !errors.As(err, &cause):
		return err
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return fmt.Errorf("cannot write %s: %w; free some space on that disk", path, cause.Err)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot write %s: %w; make its folder first", path, cause.Err)
	}
	return fmt.Errorf("cannot write %s: %w", path, cause.Err)
}
