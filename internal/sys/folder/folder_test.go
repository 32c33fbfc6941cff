package folder_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/testkit"
)

func text(s string) folder.Fill { return folder.Bytes([]byte(s)) }

func TestLinksAreWrittenThrough(t *testing.T) {
	t.Chdir(t.TempDir())
	testkit.Check(t, os.MkdirAll("deep/here", 0o777))
	for link, target := range map[string]string{"here": "deep/here", "deep/here/out": "../next", "deep/next": "new", "loop": "loop"} {
		testkit.Check(t, os.Symlink(target, link))
	}
	for _, contents := range []string{"made", "replaced"} {
		testkit.Check(t, folder.WriteFile("here/out", text(contents)))
		if got := testkit.Read(t, "deep/new"); string(got) != contents || testkit.Must(os.Readlink("here/out"))(t) != "../next" {
			t.Errorf("the link leads to %q", got)
		}
	}
	here := testkit.Must(folder.Open("here"))(t)
	defer here.Close()
	if got := testkit.Must(here.Read("out", "file", 100))(t); string(got) != "replaced" {
		t.Errorf("read %q through the link", got)
	}
	testkit.Refused(t, folder.WriteFile("loop", text("")), "loop", "symbolic links")
}

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	path := testkit.File(t, "out", []byte("old"))
	testkit.Refused(t, folder.WriteFile(path, func(io.Writer) error { return errors.New("no luck") }), "no luck")
	if entries := testkit.Must(os.ReadDir(filepath.Dir(path)))(t); len(entries) != 1 || string(testkit.Read(t, path)) != "old" {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestOnlyLeftoversOfTheNamedFilesAreRemoved(t *testing.T) {
	f := testkit.Must(folder.Open(t.TempDir()))(t)
	defer f.Close()
	stays := map[string]bool{".a.ckpt8312": false, "a.ckpt.partial": false, "a.ckpt": true, ".a.ckpt": true, ".notes1": true, "b.partial": true}
	for name := range stays {
		testkit.Check(t, f.Write(name, text("")))
	}
	f.RemoveLeftovers("a.ckpt")
	for name, want := range stays {
		if f.Has(name) != want {
			t.Errorf("%s: there is %v", name, !want)
		}
	}
}

func TestAskingAboutALockKeepsNobodyFromIt(t *testing.T) {
	f := testkit.Must(folder.Open(t.TempDir()))(t)
	defer f.Close()
	go func() {
		for t.Context().Err() == nil {
			_, _ = f.IsLocked("lock")
		}
	}()
	for range 300 {
		unlock := testkit.Must(f.TryLock("lock"))(t)
		_, err := f.TryLock("lock")
		held := testkit.Must(f.IsLocked("lock"))(t)
		unlock()
		if !held || !errors.Is(err, folder.ErrInUse) || testkit.Must(f.IsLocked("lock"))(t) {
			t.Fatalf("held: %v; a second taker got %v", held, err)
		}
	}
}
