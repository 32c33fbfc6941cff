// Package infile opens the files that users name, refusing what would hang or exhaust memory.
package infile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Open opens an ordinary file of at most limit bytes and returns its size. Errors call it `what`.
func Open(path, what string, limit int64) (*os.File, int64, error) {
	return at(path, what, limit).Open()
}

// Read returns the contents of a file that Open accepts.
func Read(path, what string, limit int64) ([]byte, error) { return at(path, what, limit).Read() }

// An Input is a file that need not be reached by its path.
type Input struct {
	Path, What string
	Limit      int64
	Stat       func() (fs.FileInfo, error)
	OpenFile   func() (*os.File, error)
}

func at(path, what string, limit int64) Input {
	return Input{
		Path: path, What: what, Limit: limit,
		Stat:     func() (fs.FileInfo, error) { return os.Stat(path) },
		OpenFile: func() (*os.File, error) { return os.Open(path) },
	}
}

// Open is as the function of that name.
func (in Input) Open() (*os.File, int64, error) {
	// Look first: opening a named pipe would wait for a writer.
	info, err := in.Stat()
	if err := in.check(info, err); err != nil {
		return nil, 0, err
	}
	file, err := in.OpenFile()
	if err == nil {
		info, err = file.Stat() // again, since a run in training replaces its files
	}
	if err := in.check(info, err); err != nil {
		_ = file.Close() // it may be nil
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func (in Input) check(info fs.FileInfo, err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("no %s at %s: %w", in.What, in.Path, fs.ErrNotExist)
	case err != nil:
		return fmt.Errorf("cannot read the %s %s: %w", in.What, in.Path, errors.Unwrap(err))
	case info.IsDir():
		return fmt.Errorf("%s is a folder; name the %s file itself", in.Path, in.What)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a device or a pipe; save the %s to an ordinary file", in.Path, in.What)
	case info.Size() > in.Limit:
		return fmt.Errorf("%s is too large for a %s: %d bytes, and the limit is %d", in.Path, in.What, info.Size(), in.Limit)
	}
	return nil
}

// Read is as the function of that name.
func (in Input) Read() ([]byte, error) {
	file, size, err := in.Open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", in.Path, err)
	}
	return data, nil
}
