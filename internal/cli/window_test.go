package cli_test

import (
	"bufio"
	"bytes"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/breakout/breakout/internal/testkit"
)

// startDisplay starts Xvfb for this test's commands, and returns the file that holds its screen.
func startDisplay(t *testing.T, options ...string) string {
	dir := t.TempDir()
	server := exec.Command("Xvfb", append([]string{"-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset", "-fbdir", dir}, options...)...)
	number := testkit.Must(server.StdoutPipe())(t)
	testkit.Check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() })
	t.Setenv("DISPLAY", ":"+strings.TrimSpace(testkit.Must(bufio.NewReader(number).ReadString('\n'))(t)))
	return filepath.Join(dir, "Xvfb_screen0")
}

func TestTheWindowMovesPausesAndSteps(t *testing.T) {
	screen := startDisplay(t)
	watch := breakout(t, "watch", "--policy", "random")
	testkit.Check(t, watch.Start())
	xdotool := func(args ...string) error { return exec.Command("xdotool", args...).Run() }
	eventually(t, "the window has the focus", func() bool { return xdotool("search", "--onlyvisible", "--name", "^breakout$", "windowfocus") == nil })
	press := func(key string) { testkit.Check(t, xdotool("keydown", key, "sleep", "0.3", "keyup", key)) }

	shown := testkit.Read(t, screen)
	changed := func() bool {
		before := shown
		shown = testkit.Read(t, screen)
		return !bytes.Equal(before, shown)
	}
	still := func() bool {
		time.Sleep(1500 * time.Millisecond) // longer than the rest between games
		return !changed()
	}
	moves := func() {
		for range 10 {
			eventually(t, "the picture moves", changed)
		}
	}
	moves()
	press("space")
	eventually(t, "the picture pauses", still)
	press("r") // so that the step is not one at a game's end
	eventually(t, "the picture stays paused", still)
	press("n")
	eventually(t, "the picture steps", changed)
	eventually(t, "the picture stops after a step", still)
	press("space")
	moves()
	press("q")
	testkit.Check(t, watch.Wait())
}

func TestWatchRecordAndEvalPlayTheSameGame(t *testing.T) {
	startDisplay(t)
	run := t.TempDir()
	answer(t, append([]string{"train", "--out", run}, quick...)...)
	play := func(command string, more ...string) map[string]any {
		return answer(t, slices.Concat([]string{command, run, "--protocol", "paper", "--seed", "4"}, more)...)
	}
	scored := play("eval", "--games", "1")
	watched, recorded := play("watch", "--games", "1", "--speed", "16"), play("record", "--out", filepath.Join(run, "game.gif"))
	if scored["mean"] == 0.0 || watched["score"] != scored["mean"] || recorded["score"] != scored["mean"] || watched["frames"] != recorded["frames"] {
		t.Errorf("eval %v\nwatch %v\nrecord %v", scored, watched, recorded)
	}
}

func TestADisplayWithoutOpenGLIsNamed(t *testing.T) {
	startDisplay(t, "-extension", "GLX")
	breakEGL(t)
	said, err := breakout(t, "watch", "--policy", "random").CombinedOutput()
	if err == nil || !bytes.Contains(said, []byte("no OpenGL")) || !bytes.Contains(said, []byte("breakout record")) {
		t.Errorf("%v: %s", err, said)
	}
}

func breakEGL(t *testing.T) { t.Setenv("__EGL_VENDOR_LIBRARY_FILENAMES", "/none.json") }

func TestTheDoctorAgreesWithTheWindowWhereOnlyGLXWorks(t *testing.T) {
	startDisplay(t)
	breakEGL(t)
	for glxinfo, works := range map[string]bool{"exit 1": false, "printf 'GLX extensions:\\n    GLX_EXT_create_context_es2_profile,\\n'": true} {
		testkit.OnPath(t, "glxinfo", glxinfo)
		verdict := testkit.Must(breakout(t, "doctor").Output())(t)
		said, err := exec.Command(filepath.Join(bin, "breakout-watch"), "--games", "1", "--max-frames", "8").CombinedOutput()
		if (err == nil) != works || bytes.Contains(verdict, []byte("through EGL")) == works {
			t.Errorf("the doctor said:\n%s\nand the window: %v\n%s", verdict, err, said)
		}
	}
}
