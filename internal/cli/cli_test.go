package cli_test

import (
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/testkit"
)

// bin holds the programs, built as users build them.
var bin string

// quick are the settings of a run that takes a moment.
var quick = strings.Fields("--episodes 3 --episode-steps 60 --warmup-steps 40 --batch-size 4 --head-width 8 --test-games 1")

func TestMain(m *testing.M) {
	var err error
	if bin, err = os.MkdirTemp("", "breakout-bin"); err != nil {
		log.Fatal(err)
	}
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", bin, "../../cmd/...").CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
	defer os.RemoveAll(bin)
	// A signal that is ignored here, as under nohup, would be ignored by the programs too. One that is caught is not.
	for _, s := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(s) {
			signal.Notify(make(chan os.Signal, 1), s)
		}
	}
	m.Run()
}

func TestScripts(t *testing.T) {
	home := testkit.Must(install.Home())(t)
	testscript.Run(t, testscript.Params{
		Dir: "testdata", RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
			env.Setenv("BIN", bin)
			env.Setenv(install.HomeVariable, home)
			return os.WriteFile(filepath.Join(env.WorkDir, "quick.toml"), quickFile(), 0o600)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "baselines": baselines(t)},
	})
}

func quickFile() (text []byte) {
	for i := 0; i < len(quick); i += 2 {
		text = append(text, quick[i][2:]+" = "+quick[i+1]+"\n"...)
	}
	return text
}

// exits is `exits CODE PATTERN ARGS...`: breakout must end with that code, with no stack trace and
// with the pattern on stderr.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	err, said := ts.Exec("breakout", args[2:]...), ts.ReadFile("stderr")
	if err == nil || err.Error() != "exit status "+args[0] || !strings.Contains(said, args[1]) || strings.Contains(said, "goroutine") {
		ts.Fatalf("got %v, want exit status %s and %q", err, args[0], args[1])
	}
}

func breakout(t testing.TB, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), filepath.Join(bin, "breakout"), args...)
}

// answer runs a command that must succeed, and returns the last line of its JSON.
func answer(t *testing.T, args ...string) (result map[string]any) {
	t.Helper()
	cmd, said := breakout(t, append([]string{args[0], "--json"}, args[1:]...)...), new(strings.Builder)
	cmd.Stderr = said
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, said)
	}
	for line := range strings.Lines(string(output)) {
		testkit.Check(t, json.Unmarshal([]byte(line), &result))
	}
	return result
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 4*time.Minute {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

func TestTheProgramLinksNoDisplayAndNoEmulator(t *testing.T) {
	linked := string(testkit.Must(exec.Command("ldd", filepath.Join(bin, "breakout")).Output())(t))
	if !strings.Contains(linked, "libc.so") || strings.Contains(linked, "libX") || strings.Contains(linked, "libGL") || strings.Contains(linked, "libale") {
		t.Errorf("it links:\n%s", linked)
	}
}
