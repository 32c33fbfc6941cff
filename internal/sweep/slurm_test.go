package sweep

import (
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/breakout/breakout/internal/nn"
	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/testkit"
)

func submissionText(t *testing.T, c cluster, seeds int, overrides config.Values, sbatchOptions ...string) string {
	s := testkit.Must(Load("appendix-f"))(t)
	s.Seeds = seeds
	jobs := testkit.Must(s.Jobs(overrides))(t)
	return testkit.Must(s.submission(c, overrides, jobs[1:], len(jobs), Options{Dir: "/sweep", Threads: 1}, sbatchOptions))(t).String()
}

func TestASweepIsSplitIntoArraysThatTheClusterAllows(t *testing.T) {
	text := submissionText(t, parseCluster("", ""), 80, nil)
	for _, want := range []string{"--array=2-1000 ", "$((0 + SLURM_ARRAY_TASK_ID))/1040", "--array=1-40 ", "$((1000 + SLURM_ARRAY_TASK_ID))/1040"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
	for config, want := range map[string]int{"MaxArraySize   = 51\n": 50, "MaxArraySize = 9001\nSchedulerParameters = defer,max_array_tasks=200\n": 200} {
		if got := parseCluster(config, "").maxIndex; got != want {
			t.Errorf("%q allows %d tasks, want %d", config, got, want)
		}
	}
}

func TestMemoryIsAskedForUnlessTheUserOrTheClusterHasSettledIt(t *testing.T) {
	c := parseCluster("", "1\n64000+\n")
	memory := func(text string) string {
		_, after, _ := strings.Cut(text, " --mem=")
		megabytes, _, _ := strings.Cut(after, "M ")
		return megabytes
	}
	small, large := memory(submissionText(t, c, 1, nil)), memory(submissionText(t, c, 1, config.Values{"batch_size": "1024"}))
	if len(small) != 3 || len(large) != 4 {
		t.Errorf("it asks for %s MB, and for %s MB with a large batch", small, large)
	}
	for _, text := range []string{
		submissionText(t, c, 1, nil, "--mem", "2G"), submissionText(t, c, 1, nil, "--mem-per-cpu=1G"), submissionText(t, parseCluster("", "1\n"), 1, nil),
	} {
		if memory(text) != "" {
			t.Errorf("it asks for memory:\n%s", text)
		}
	}
}

func TestTheScriptCarriesWhatSaysWhereTheEmulatorIs(t *testing.T) {
	t.Setenv("BREAKOUT_HOME", "/my home")
	t.Setenv("ALE_ROMS_DIR", "/roms")
	t.Setenv("BREAKOUT_ALE_LIB", "/lib/libale.so")
	if text := submissionText(t, parseCluster("", ""), 1, nil); !strings.Contains(text, "\nexport 'BREAKOUT_HOME=/my home' BREAKOUT_ALE_LIB=/lib/libale.so ALE_ROMS_DIR=/roms") {
		t.Errorf("got:\n%s", text)
	}
}

func TestATaskHasRoomForSlurmsOwnProcess(t *testing.T) {
	job := Job{Config: config.Default()}
	if spare := taskMegabytes([]Job{job}, 1) - job.Config.MemoryBytes(nn.MaxActions)>>20; spare < 400 {
		t.Errorf("it has %d MB for the program and for slurmstepd, which may each take 200", spare)
	}
}

func TestWithoutLocksOnlyASharedTableIsRefused(t *testing.T) {
	defer func(flock func(int, int) error) { folder.Flock = flock }(folder.Flock)
	folder.Flock = func(int, int) error { return syscall.ENOSYS }
	var said strings.Builder
	table := testkit.Must(openTable(Options{Dir: t.TempDir(), Progress: &said}))(t)
	defer table.Close()
	testkit.Check(t, table.record(t.Context()))
	if !strings.Contains(said.String(), "a shared table needs flock") {
		t.Errorf("it said %q", &said)
	}
	_, err := openTable(Options{Dir: t.TempDir(), Progress: io.Discard, Shared: true})
	testkit.Refused(t, err, "without flock", "-o flock", "breakout report")
}
