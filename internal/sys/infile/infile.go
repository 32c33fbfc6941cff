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
	// Look first: opening a named pipe would wait for a writer.
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, 0, fmt.Errorf("no %s at %s: %w", what, path, fs.ErrNotExist)
	case err != nil:
		return nil, 0, fmt.Errorf("cannot read the %s: %w", what, err)
	case info.IsDir():
		return nil, 0, fmt.Errorf("%s is a folder; name the %s file itself", path, what)
	case !info.Mode().IsRegular():
		return nil, 0, fmt.Errorf("%s is a device or a pipe; save the %s to an ordinary file", path, what)
	case info.Size() > limit:
		return nil, 0, fmt.Errorf("%s is too large for a %s: %d bytes, and the limit is %d", path, what, info.Size(), limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the %s: %w", what, err)
	}
	return file, info.Size(), nil
}

// Read returns the contents of a file that Open accepts.
func Read(path, what string, limit int64) ([]byte, error) {
	file, size, err := Open(path, what, limit)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, size)
	if _, err := io.ReadFull(file, data); err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return data, nil
}
