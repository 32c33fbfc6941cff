package folder

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"
)

// Fill writes a file's contents.
type Fill = func(io.Writer) error

// Bytes is the Fill for contents that are already in memory.
func Bytes(data []byte) Fill {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// WriteFile is Write for a path.
func WriteFile(path string, fill Fill) error { return FillFile(path, buffered(fill)) }

// FillFile is WriteFile for a caller that needs the file itself, to hand it to another program.
func FillFile(path string, fill func(*os.File) error) error {
	// A device or a pipe, such as /dev/stdout, must not be replaced.
	if info, err := os.Stat(path); err == nil {
		if stream := StandardStream(info); stream != nil {
			return Explain(path, fill(stream))
		}
		if !info.Mode().IsRegular() {
			return Explain(path, fillInPlace(path, fill))
		}
	} else if errors.Is(err, syscall.ELOOP) {
		return Explain(path, err)
	}
	dir, name := filepath.Split(path)
	f, err := Open(dir + ".")
	if err != nil {
		return Explain(path, err)
	}
	defer f.Close()
	return f.replace(name, fill)
}

// StandardStream finds a file that the shell has opened as our own output.
func StandardStream(info fs.FileInfo) *os.File {
	for _, stream := range []*os.File{os.Stdout, os.Stderr} {
		if own, err := stream.Stat(); err == nil && os.SameFile(info, own) {
			return stream
		}
	}
	return nil
}

func fillInPlace(path string, fill func(*os.File) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(fill(file), file.Close())
}

// Write replaces a file so that a crash or a full disk leaves the old one or the new one. A symbolic
// link is written through.
func (f *Folder) Write(name string, fill Fill) error { return f.replace(name, buffered(fill)) }

func buffered(fill Fill) func(*os.File) error {
	return func(file *os.File) error {
		w := bufio.NewWriterSize(file, 1<<16)
		if err := fill(w); err != nil {
			return err
		}
		return w.Flush()
	}
}

// unfinished holds the files that are being written, for Abandon.
var unfinished sync.Map

func (f *Folder) replace(name string, fill func(*os.File) error) error {
	if target, isLink := f.linkTarget(name); isLink {
		return FillFile(target, fill)
	}
	file, err := renameio.NewPendingFile(name, renameio.WithRoot(f.root), renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return Explain(f.File(name), err)
	}
	unfinished.Store(file, nil)
	defer unfinished.Delete(file)

	if err = fill(file.File); err == nil {
		err = file.CloseAtomicallyReplace()
	}
	if err != nil {
		_ = file.Cleanup() // the first error is the one to report
		return Explain(f.File(name), err)
	}
	// Some file systems cannot sync a folder; the rename is atomic all the same.
	if dir, err := f.root.Open("."); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
	return nil
}

// Abandon removes the files that are half written, for a process that is about to exit.
func Abandon() {
	for file := range unfinished.Range {
		_ = os.Remove(file.(*renameio.PendingFile).Name())
	}
}

// A file is written as .NAME and a number; the first release wrote NAME.partial.
var leftover = regexp.MustCompile(`^\.(.*\D)\d+$|^(.+)\.partial$`)

// RemoveLeftovers removes what killed processes left of writing the named files. Only the holder of
// the folder's lock may call it.
func (f *Folder) RemoveLeftovers(names ...string) {
	entries, _ := fs.ReadDir(f.root.FS(), ".") // what cannot be listed only takes up room
	for _, entry := range entries {
		if match := leftover.FindStringSubmatch(entry.Name()); match != nil && slices.Contains(names, match[1]+match[2]) {
			_ = f.root.Remove(entry.Name())
		}
	}
}

// FreeBytes is the room that is left on the disk of a path, or of its nearest parent that exists.
func FreeBytes(path string) (free int, known bool) {
	var disk unix.Statfs_t
	err := unix.Statfs(path, &disk)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return FreeBytes(parent)
	}
	// Some network file systems report no size at all.
	return int(disk.Bavail) * int(disk.Bsize), err == nil && disk.Blocks > 0
}

// Explain words a file system's error in writing path, with its cure. It returns others as they are.
func Explain(path string, err error) error {
	cause, fromSystem := errors.AsType[syscall.Errno](err)
	switch {
	case !fromSystem:
		return err
	case cause == syscall.ENOSPC, cause == syscall.EDQUOT, cause == syscall.EFBIG:
		return fmt.Errorf("cannot write %s: %w; free some space on that disk", filepath.Clean(path), cause)
	case cause == syscall.ENOENT:
		return fmt.Errorf("cannot write %s: %w; make its folder first", filepath.Clean(path), cause)
	}
	return fmt.Errorf("cannot write %s: %w", filepath.Clean(path), cause)
}
