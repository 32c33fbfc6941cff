package released

import (
	"archive/zip"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/cli"
	"github.com/breakout/breakout/internal/testkit"
)

var (
	pin        = flag.String("pin", "", "write testdata with this released program")
	pinRelease = flag.String("release", "", "its commit")
)

const asProgram = "RUN_AS_BREAKOUT"

// TestMain doubles as today's program, which spares a second link.
func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr))
	}
	m.Run()
}

// A workspace is a folder, and the program to run in it.
type workspace struct {
	t            *testing.T
	program, dir string
}

// withReleasedFiles unpacks what the release stored, for a program to work on.
func withReleasedFiles(t *testing.T, release, program string) workspace {
	archive := testkit.Must(zip.OpenReader(pinned(release, "files.zip")))(t)
	defer archive.Close()
	w := workspace{t, program, t.TempDir()}
	testkit.Check(t, os.CopyFS(w.dir, archive))
	return w
}

func today(t *testing.T) string { return testkit.Must(os.Executable())(t) }

func pinned(release, name string) string { return filepath.Join("testdata", release, name) }

// run returns the stdout of a command that must succeed.
func (w workspace) run(arguments string) string {
	w.t.Helper()
	var said strings.Builder
	cmd := exec.CommandContext(w.t.Context(), w.program, strings.Fields(arguments)...)
	cmd.Dir = w.dir
	cmd.Env = append(os.Environ(), asProgram+"=1")
	cmd.Stderr = &said
	output, err := cmd.Output()
	if err != nil {
		w.t.Fatalf("breakout %s: %v\n%s", arguments, err, &said)
	}
	return string(output)
}

func (w workspace) read(name string) []byte { return testkit.Read(w.t, w.dir, name) }
