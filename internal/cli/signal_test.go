package cli_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/breakout/breakout/internal/install"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/testkit"
)

// underWay starts a command, and returns its stderr once it has said a line there.
func underWay(t *testing.T, cmd *exec.Cmd) io.ReadCloser {
	progress := testkit.Must(cmd.StderrPipe())(t)
	testkit.Check(t, cmd.Start())
	testkit.Must(bufio.NewReader(progress).ReadString('\n'))(t)
	return progress
}

func TestSignalsSaveTheRun(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1, syscall.SIGHUP} {
		dir := t.TempDir()
		train, output := breakout(t, "train", "--out", dir, "--head-width", "8", "--json"), new(strings.Builder)
		train.Stdout = output
		underWay(t, train)
		time.Sleep(100 * time.Millisecond)
		testkit.Check(t, train.Process.Signal(signal))
		testkit.Refused(t, train.Wait(), "exit status 1")
		steps := int(answer(t, "train", "--resume", dir, "--stop-after", "0")["steps"].(float64))
		if !strings.Contains(output.String(), `"steps":`+strconv.Itoa(steps)+",") || !strings.Contains(output.String(), "interrupted") {
			t.Errorf("%v: the checkpoint is at step %d, and it said %s", signal, steps, output)
		}
	}
}

func TestUnderNohupARunOutlivesItsTerminalAndItsLog(t *testing.T) {
	dir := t.TempDir()
	train := exec.CommandContext(t.Context(), "nohup", slices.Concat([]string{filepath.Join(bin, "breakout"), "train", "--out", dir}, quick)...)
	testkit.Check(t, underWay(t, train).Close())
	testkit.Check(t, train.Process.Signal(syscall.SIGHUP))
	testkit.Check(t, train.Wait())
	testkit.Read(t, dir, rundir.ResultFile)
}

func TestASignalEndsARunWhoseLogIsNotRead(t *testing.T) {
	reader, writer, err := os.Pipe()
	testkit.Check(t, err)
	defer reader.Close()
	defer writer.Close()
	testkit.Check(t, writer.SetWriteDeadline(time.Now().Add(100*time.Millisecond)))
	_, err = writer.Write(make([]byte, 4<<20))
	testkit.Refused(t, err, "timeout")

	dir := t.TempDir()
	train := breakout(t, "train", "--out", dir, "--head-width", "8")
	train.Stderr = writer
	testkit.Check(t, train.Start())
	eventually(t, "the run has begun", func() bool { return exists(dir, rundir.ModelFile) })
	testkit.Check(t, train.Process.Signal(syscall.SIGINT))
	testkit.Refused(t, train.Wait(), "exit status 1")
}

func exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

func TestASignalEndsOtherCommandsAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	pipe := filepath.Join(dir, "pipe")
	testkit.Check(t, syscall.Mkfifo(pipe, 0o600))
	testkit.OnPath(t, "micromamba", `[ "$2" = --help ] || exec sleep 100`)
	setup := breakout(t, "setup")
	setup.Env = append(os.Environ(), install.HomeVariable+"="+t.TempDir())
	for _, cmd := range []*exec.Cmd{breakout(t, "eval", "--trace", pipe), breakout(t, "eval", "--trace", filepath.Join(dir, "trace")), setup} {
		progress := underWay(t, cmd)
		time.Sleep(time.Second)
		testkit.Check(t, cmd.Process.Signal(syscall.SIGTERM))
		said := testkit.Must(io.ReadAll(progress))(t)
		testkit.Refused(t, cmd.Wait(), "exit status 1")
		if entries := testkit.Must(os.ReadDir(dir))(t); len(entries) != 1 || !strings.Contains(string(said), "interrupted") || strings.Contains(string(said), "network") {
			t.Errorf("%s left %v, and said %s", cmd, entries, said)
		}
	}
}

func TestCtrlCKeepsWhatWasRecorded(t *testing.T) {
	for _, name := range []string{"a.gif", "a.mp4"} {
		path := filepath.Join(t.TempDir(), name)
		record := breakout(t, "record", "--out", path)
		record.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		progress := underWay(t, record)
		time.Sleep(time.Second)
		testkit.Check(t, syscall.Kill(-record.Process.Pid, syscall.SIGINT)) // as a terminal does, to the whole group
		said := testkit.Must(io.ReadAll(progress))(t)
		testkit.Refused(t, record.Wait(), "exit status 1")
		if probed, err := exec.Command("ffprobe", "-loglevel", "error", path).CombinedOutput(); err != nil || !strings.Contains(string(said), "has what was played") {
			t.Errorf("%s: %v %s; it said %s", name, err, probed, said)
		}
	}
}

func TestInterruptedScoringKeepsEveryFinishedRow(t *testing.T) {
	table := filepath.Join(t.TempDir(), "scores.csv")
	rows := func() int {
		data, _ := os.ReadFile(table)
		return strings.Count(string(data), "\n") - 1
	}
	args := []string{"eval", "random", "builtin", "--games", "2", "--threads", "1", "--protocol", "nature", "--out", table}
	scoring := breakout(t, args...)
	testkit.Check(t, scoring.Start())
	eventually(t, "random play is scored", func() bool { return rows() > 0 })
	testkit.Check(t, scoring.Process.Kill())
	testkit.Refused(t, scoring.Wait(), "killed")
	kept := string(testkit.Read(t, table))
	answer(t, args...)
	if !strings.HasPrefix(string(testkit.Read(t, table)), kept) || rows() != 2 || strings.Count(kept, "\n") != 2 {
		t.Errorf("it kept\n%s\nand then had\n%s", kept, testkit.Read(t, table))
	}
}
