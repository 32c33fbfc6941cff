// Package folder reads and writes the files of one folder. It holds the folder itself and not its
// name, so nothing lands elsewhere when the folder is renamed and another takes its place.
package folder

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/breakout/breakout/internal/sys/infile"
)

// Folder is an open folder. Several goroutines may use it.
type Folder struct {
	Path string // as it was opened; for messages
	root *os.Root
}

// Open opens a folder that exists.
func Open(path string) (*Folder, error) {
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	return &Folder{path, root}, nil
}

// Make opens a folder, and first makes it and its parents if they are missing.
func Make(path string) (*Folder, error) {
	if err := os.MkdirAll(path, 0o777); err != nil {
		return nil, err
	}
	return Open(path)
}

// Sub opens a folder within this one, and first makes it if it is missing.
func (f *Folder) Sub(name string) (*Folder, error) {
	if target, isLink := f.linkTarget(name); isLink {
		return Make(target)
	}
	if err := f.root.MkdirAll(name, 0o777); err != nil {
		return nil, Explain(f.File(name), err)
	}
	root, err := f.root.OpenRoot(name)
	if err != nil {
		return nil, Explain(f.File(name), err)
	}
	return &Folder{f.File(name), root}, nil
}

// Close lets go of the folder.
func (f *Folder) Close() { _ = f.root.Close() }

// File is the path of a file in the folder.
func (f *Folder) File(name string) string { return filepath.Join(f.Path, name) }

// Moved reports whether Path has stopped leading to the folder.
func (f *Folder) Moved() bool {
	held, heldErr := f.root.Stat(".")
	named, namedErr := os.Stat(f.Path)
	return errors.Join(heldErr, namedErr) != nil || !os.SameFile(held, named)
}

// Has reports whether the folder has an entry of that name.
func (f *Folder) Has(name string) bool {
	_, err := f.root.Lstat(name)
	return err == nil
}

// Remove deletes a file.
func (f *Folder) Remove(name string) error { return f.root.Remove(name) }

// linkTarget is where an entry leads if it is a symbolic link. A Root follows none out of its
// folder, but people do keep large files on another disk.
func (f *Folder) linkTarget(name string) (path string, isLink bool) {
	target, err := f.root.Readlink(name)
	if err == nil && !filepath.IsAbs(target) {
		target = f.Path + string(filepath.Separator) + target // Join would cancel a .. against a link in Path
	}
	return target, err == nil
}

// Stat describes a file.
func (f *Folder) Stat(name string) (fs.FileInfo, error) {
	if target, isLink := f.linkTarget(name); isLink {
		return os.Stat(target)
	}
	return f.root.Stat(name)
}

// OpenFile is os.OpenFile for a file in the folder.
func (f *Folder) OpenFile(name string, flag int) (*os.File, error) {
	if target, isLink := f.linkTarget(name); isLink {
		return os.OpenFile(target, flag, 0o666)
	}
	return f.root.OpenFile(name, flag, 0o666)
}

// OpenInput is infile.Open for a file in the folder.
func (f *Folder) OpenInput(name, what string, limit int64) (*os.File, int64, error) {
	return f.input(name, what, limit).Open()
}

// Read is infile.Read for a file in the folder.
func (f *Folder) Read(name, what string, limit int64) ([]byte, error) {
	return f.input(name, what, limit).Read()
}

func (f *Folder) input(name, what string, limit int64) infile.Input {
	return infile.Input{
		Path: f.File(name), What: what, Limit: limit,
		Stat:     func() (fs.FileInfo, error) { return f.Stat(name) },
		OpenFile: func() (*os.File, error) { return f.OpenFile(name, os.O_RDONLY) },
	}
}
