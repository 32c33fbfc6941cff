package cli_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/breakout/breakout/internal/testkit"
)

// startDisplay starts Xvfb for all of this test's commands.
func startDisplay(t *testing.T, options ...string) {
	display, _ := startXvfb(t, options...)
	t.Setenv("DISPLAY", display)
}

// startXvfb returns the display's name, and the file that holds its screen.
func startXvfb(t *testing.T, options ...string) (display, screen string) {
	dir := t.TempDir()
	server := exec.Command("Xvfb", append([]string{"-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset", "-fbdir", dir}, options...)...)
	number := testkit.Must(server.StdoutPipe())(t)
	testkit.Check(t, server.Start())
	t.Cleanup(func() { _, _ = server.Process.Signal(syscall.SIGTERM), server.Wait() })
	return ":" + strings.TrimSpace(testkit.Must(bufio.NewReader(number).ReadString('\n'))(t)), filepath.Join(dir, "Xvfb_screen0")
}

// A window is a running watch command, and the screen that it is on.
type window struct {
	*testing.T
	watch  *exec.Cmd
	output bytes.Buffer
	env    []string
	screen string
	shown  []byte
}

func openWindow(t *testing.T, args ...string) *window {
	t.Parallel() // these tests mostly wait
	display, screen := startXvfb(t)
	w := &window{T: t, screen: screen, env: append(os.Environ(), "DISPLAY="+display)}
	w.watch = breakout(t, append([]string{"watch"}, args...)...)
	w.watch.Env, w.watch.Stdout = w.env, &w.output
	testkit.Check(t, w.watch.Start())
	eventually(t, "the window has the focus", func() bool {
		return w.xdotool("search", "--onlyvisible", "--name", "^breakout$", "windowfocus") == nil
	})
	w.changed()
	return w
}

func (w *window) xdotool(args ...string) error {
	cmd := exec.Command("xdotool", args...)
	cmd.Env = w.env
	return cmd.Run()
}

func (w *window) press(key string) {
	testkit.Check(w.T, w.xdotool("keydown", key, "sleep", "0.3", "keyup", key, "sleep", "0.1"))
}

func (w *window) changed() bool {
	before := w.shown
	w.shown = testkit.Read(w.T, w.screen)
	return !bytes.Equal(before, w.shown)
}

func (w *window) moves() {
	for range 10 {
		eventually(w.T, "the picture moves", w.changed)
	}
}

// settle waits for a still picture, and returns it.
func (w *window) settle() []byte {
	eventually(w.T, "the picture is still", func() bool {
		time.Sleep(1500 * time.Millisecond) // longer than the rest between games
		return !w.changed()
	})
	return w.shown
}

// pressForChange holds a key until it has shown, as a busy machine can miss a short press.
func (w *window) pressForChange(key string) {
	w.changed()
	testkit.Check(w.T, w.xdotool("keydown", key))
	eventually(w.T, key+" changes the picture", w.changed)
	testkit.Check(w.T, w.xdotool("sleep", "0.3", "keyup", key))
}

func (w *window) returnsTo(want []byte) {
	eventually(w.T, "the picture is as it was", func() bool { return bytes.Equal(testkit.Read(w.T, w.screen), want) })
}

func TestTheWindowMovesPausesAndSteps(t *testing.T) {
	w := openWindow(t, "random")
	w.moves()
	w.press("space")
	w.settle()
	w.press("r") // so that the step is not one at a game's end
	w.settle()
	w.pressForChange("n")
	w.settle()
	w.press("space")
	w.moves()
	w.press("q")
	testkit.Check(t, w.watch.Wait())
}

func TestTheWindowGoesBackAndOnAndStillGivesEvalsScore(t *testing.T) {
	rules := []string{"builtin", "--protocol", "nature", "--max-frames", "2400"}
	w := openWindow(t, append(rules, "--index", "1", "--from-frame", "100", "--games", "2", "--speed", "0.25", "--json")...)
	w.moves()
	w.press("space")
	paused := w.settle()
	for key := range strings.FieldsSeq("b s i n s i") {
		w.pressForChange(key)
	}
	w.returnsTo(paused)
	w.pressForChange("g")
	start := w.settle()
	w.pressForChange("n")
	w.pressForChange("z")
	w.returnsTo(start)
	for key := range strings.FieldsSeq("space Up Up Up z Up Up Up") {
		w.press(key)
	}
	testkit.Check(t, w.watch.Wait())

	var game struct{ Game, Score float64 }
	testkit.Check(t, json.Unmarshal(w.output.Bytes(), &game)) // one line, as the first game was left
	if scores := answer(t, slices.Concat([]string{"eval", "--games", "3"}, rules)...)["scores"].([]any); game.Game != 2 || game.Score != scores[2] {
		t.Errorf("eval scores %v, and the window says %s", scores, &w.output)
	}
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

func TestEvalsCommandsShowItsBestAndWorstGames(t *testing.T) {
	said := testkit.Must(breakout(t, strings.Fields("eval random --games 6 --seed 3 --sticky 0.1 --serve agent --full-actions")...).Output())(t)
	named := regexp.MustCompile("(?:Best|Worst): +(\\d+), shown by `breakout watch (.*)`").FindAllStringSubmatch(string(said), -1)
	if len(named) != 2 || named[0][1] == named[1][1] {
		t.Fatalf("eval said:\n%s", said)
	}
	for _, game := range named {
		still := []string{"record", "--out", filepath.Join(t.TempDir(), "still.png"), "--from-frame", "77"}
		if shown := answer(t, append(still, strings.Fields(game[2])...)...); fmt.Sprint(shown["score"]) != game[1] {
			t.Errorf("%s gave %v", game[0], shown)
		}
	}
}

func TestADisplayWithoutOpenGLIsNamed(t *testing.T) {
	startDisplay(t, "-extension", "GLX")
	breakEGL(t)
	said, err := breakout(t, "watch", "random").CombinedOutput()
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
		said, err := breakout(t, "watch", "--games", "1", "--max-frames", "8").CombinedOutput()
		if (err == nil) != works || bytes.Contains(verdict, []byte("through EGL")) == works {
			t.Errorf("the doctor said:\n%s\nand the window: %v\n%s", verdict, err, said)
		}
	}
}
