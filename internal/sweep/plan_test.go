package sweep

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/testkit"
)

func jobsOf(t *testing.T, name string) []Job {
	return testkit.Must(testkit.Must(Load(name))(t).Jobs(nil))(t)
}

func TestAppendixFIs130RunsSeedBySeed(t *testing.T) {
	jobs := jobsOf(t, "appendix-f")
	if len(jobs) != 130 {
		t.Fatalf("%d runs", len(jobs))
	}
	for i, job := range jobs {
		want := config.Default()
		want.Seed = i / 13
		if point := float64(i % 13); point < 8 {
			want.BufferSize = 3000 + 1000*int(point)
		} else {
			want.Patience, want.EpsilonStart, want.EpsilonEnd = 0, (point-7)/100, (point-7)/10_000
		}
		if job.Config != want {
			t.Errorf("run %d is %s", i, job.Name())
		}
	}
}

func TestAGridMayHaveItsOwnCountOfSeeds(t *testing.T) {
	s := testkit.Must(Load("appendix-f-wide"))(t)
	for seeds, want := range map[int]map[string]int{
		0: {"figure4": 50, "figure5": 30, "figure4-linear-head": 10},
		2: {"figure4": 10, "figure5": 6, "figure4-linear-head": 4},
	} {
		s.Seeds = seeds
		got := map[string]int{}
		for _, job := range testkit.Must(s.Jobs(nil))(t) {
			got[job.Grid]++
		}
		if !maps.Equal(got, want) {
			t.Errorf("--seeds %d gives %v", seeds, got)
		}
	}
}

func TestEachOuterLoopOfAlgorithm1LearnsFromItsOwnNewSamples(t *testing.T) {
	seeds := map[int]int{}
	for _, job := range jobsOf(t, "algorithm-1") {
		c := job.Config
		seeds[c.BufferSize]++
		if n := c.BufferSize; c.EpisodeSteps != n || c.UpdatePeriodSteps != n || c.TargetPeriodSteps != n || c.Episodes != 200 || c.Patience != 0 || c.Optimizer != "heavy-ball" {
			t.Errorf("%s is not Algorithm 1", job.Name())
		}
	}
	if !maps.Equal(seeds, map[int]int{500: 5, 1000: 5, 2000: 10, 4000: 5, 8000: 5}) {
		t.Errorf("the seeds by N are %v", seeds)
	}
}

func TestThePublishedRunsArePartOfAppendixF(t *testing.T) {
	const dir = "../../results/appendix-f"
	rows := testkit.Must(ledger.ReadPath(dir))(t)
	if pending, err := Pending(jobsOf(t, "appendix-f"), dir, ""); err != nil || len(pending) > 0 || len(rows) != 130 {
		t.Errorf("it has %d rows, and lacks %d (error %v)", len(rows), len(pending), err)
	}
	for _, row := range rows {
		var sum float64
		for _, game := range row.TestGames {
			sum += game.Score
		}
		if row.Name != "" && (float64(len(row.Curve)) != row.Episodes || !(math.Abs(sum/float64(len(row.TestGames))-row.TestScore) < 1e-4)) {
			t.Errorf("%s has %d episodes, and %d test games that sum to %v", row.Name, len(row.Curve), len(row.TestGames), sum)
		}
	}
}

func TestShardsShareOutWhatIsNotRecorded(t *testing.T) {
	jobs, dir := jobsOf(t, "appendix-f")[:9], t.TempDir()
	unlike := jobs[0].Config
	unlike.Gamma = 0.9
	testkit.Check(t, ledger.Write(testkit.Must(folder.Open(dir))(t), []ledger.Row{{Config: jobs[3].Config}, {Config: jobs[7].Config}, {Config: unlike}}))
	var all []Job
	for shard := 1; shard <= 4; shard++ {
		all = append(all, Shard(testkit.Must(Pending(jobs, dir, ""))(t), shard, 4)...)
	}
	slices.SortFunc(all, func(a, b Job) int { return a.Number - b.Number })
	if got := ranges(all, 0); got != "1-3,5-7,9" {
		t.Errorf("the shards hold runs %s", got)
	}
}

func TestASweepDoesNotGoOnWithAnotherROM(t *testing.T) {
	jobs, dir := jobsOf(t, "appendix-f"), t.TempDir()
	testkit.Check(t, ledger.Write(testkit.Must(folder.Open(dir))(t), []ledger.Row{{Config: jobs[0].Config, ROM: "0123abcd"}}))
	_, err := Pending(jobs, dir, "")
	testkit.Refused(t, err, "MD5 0123abcd", "--rom")
}

func TestBadSweepFilesAreRefused(t *testing.T) {
	for text, cause := range map[string]string{
		"seeds = 0":                    "seeds",
		"bufer_size = [1,2]":           "did you mean buffer_size",
		"gamma = []":                   "empty list",
		"gamma = [0.5, 2]":             "at most 1",
		"name = '../up'":               "folder names",
		"[[grid]]\nformat = 1":         "move it above",
		"[[grid]]\nseeds = 0":          "seeds",
		"buffer_size = [3.000, 4.000]": "3 or 3000",
		"grid = 3":                     "[[grid]]",
		"paired = true\ngamma = [0.1, 0.2]\nsticky = [0]": "paired with",
	} {
		_, err := parse([]byte(text))
		testkit.Refused(t, err, cause)
	}
}

func FuzzEachRunOfASweepHasItsOwnFolder(f *testing.F) {
	for _, name := range BuiltIn() {
		f.Add(string(testkit.Must(Load(name))(f).source))
	}
	f.Add("head = ['paper', 'linear']\n[grid]\nseed = [1, 2]")
	f.Fuzz(func(t *testing.T, text string) {
		s, err := parse([]byte(text))
		if err != nil {
			return
		}
		s.Seeds = 2
		jobs, _ := s.Jobs(nil)
		seen := map[string]bool{}
		for _, job := range jobs {
			if seen[job.Name()] {
				t.Fatalf("two runs share %s", job.Name())
			}
			seen[job.Name()] = true
		}
	})
}
