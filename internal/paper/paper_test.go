package paper

import (
	"bytes"
	"fmt"
	"image/png"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/run/rundir"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/testkit"
)

// A world gives the mean score at a buffer size, and the mean q_rate at a first ε.
type world struct{ score, rate func(x float64) float64 }

var (
	asClaimed = world{func(n float64) float64 { return 80 - 2500/math.Sqrt(n) }, func(e float64) float64 { return 0.973 + 0.3*e }}
	reversed  = world{func(n float64) float64 { return 2500 / math.Sqrt(n) }, func(e float64) float64 { return 0.99 - 0.3*e }}
	flat      = world{func(float64) float64 { return 50 }, func(float64) float64 { return 0.995 }}
	stepped   = world{
		func(n float64) float64 { return 33 + 19*min(1, (n-3000)/1000) },
		func(e float64) float64 { return 0.99 + 0.008*max(0, e-0.04)*100 },
	}
)

// plant makes the paper's 130 rows, with about the noise of real runs.
func (w world) plant(rng *rand.Rand, gamma float64) (rows []ledger.Row) {
	for run := range 130 {
		row := ledger.Row{Grid: bufferGrid, Config: config.Default(), Steps: 4e5, StopReason: rundir.EpisodeCap, Rate: 0.9925, WeightRate: 0.999}
		row.Config.Seed, row.Config.Gamma = run/13, gamma
		if point := float64(run % 13); point < 8 {
			row.Config.BufferSize = 3000 + 1000*int(point)
			row.TestScore = w.score(float64(row.Config.BufferSize)) + 6*rng.NormFloat64()
		} else {
			row.Grid = explorationGrid
			row.Config.Patience, row.Config.EpsilonStart, row.Config.EpsilonEnd = 0, (point-7)/100, (point-7)/10_000
			row.QRate = w.rate(row.Config.EpsilonStart) + 0.002*rng.NormFloat64()
		}
		rows = append(rows, row)
	}
	return rows
}

// The order of the findings.
const falls, linear, spread, rateLinear, steep = 0, 1, 2, 3, 4

func TestALineIsSupportedAStepIsNotAndNoiseIsNeither(t *testing.T) {
	const tables = 100
	for name, c := range map[string]struct {
		world world
		want  map[int]stats.Verdict // in at least 85 of the tables
		never []int                 // supported in at most 5
	}{
		"line":     {asClaimed, map[int]stats.Verdict{falls: stats.Supported, linear: stats.Supported, rateLinear: stats.Supported, steep: stats.Supported}, nil},
		"reversed": {reversed, map[int]stats.Verdict{falls: stats.Contradicted, linear: stats.Contradicted, rateLinear: stats.Contradicted}, []int{steep}},
		"step":     {stepped, map[int]stats.Verdict{falls: stats.Supported}, []int{linear, rateLinear}},
		"noise": {flat, map[int]stats.Verdict{
			falls: stats.TooNoisy, linear: stats.TooNoisy, spread: stats.TooNoisy, rateLinear: stats.TooNoisy, steep: stats.Contradicted,
		}, []int{linear}},
	} {
		rng := rand.New(rand.NewPCG(1, 1))
		counts := [5]map[stats.Verdict]int{{}, {}, {}, {}, {}}
		for range tables {
			_, findings := Report(c.world.plant(rng, 0.99))
			for claim, f := range findings {
				counts[claim][f.Verdict]++
				if (f.Verdict == stats.TooNoisy) != strings.Contains(f.Evidence, "seeds a point") {
					t.Fatalf("%s: only an undecided claim must ask for seeds: %+v", name, f)
				}
			}
		}
		for claim, verdict := range c.want {
			if counts[claim][verdict] < 85 {
				t.Errorf("%s: claim %d got %v, want %s", name, claim, counts[claim], verdict)
			}
		}
		for _, claim := range c.never {
			if counts[claim][stats.Supported] > 5 {
				t.Errorf("%s: claim %d got %v", name, claim, counts[claim])
			}
		}
	}
}

func TestEachSetOfSettingsGetsItsOwnVerdicts(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	_, findings := Report(slices.Concat(asClaimed.plant(rng, 0.7), flat.plant(rng, 0.8), reversed.plant(rng, 0.9)))
	want := map[string]stats.Verdict{"(gamma = 0.7)": stats.Supported, "(gamma = 0.8)": stats.TooNoisy, "(gamma = 0.9)": stats.Contradicted}
	judged := 0
	for _, f := range findings {
		if strings.Contains(f.Claim, "linear") {
			judged++
			if f.Verdict != want[f.Claim[strings.LastIndex(f.Claim, "("):]] {
				t.Errorf("%+v", f)
			}
		}
	}
	if judged != 6 {
		t.Errorf("%d lines were judged, want 6", judged)
	}
	if text := findings.String(); !strings.Contains(text, "holds the theorem's slope, 1 − γ = 0.3") || !strings.Contains(text, "excludes the theorem's slope, 1 − γ = 0.1") {
		t.Errorf("got:\n%s", text)
	}
}

func TestTheFiguresShowWhatAReaderNeeds(t *testing.T) {
	rows, dir := asClaimed.plant(rand.New(rand.NewPCG(1, 1)), 0.99), t.TempDir()
	rows[0].StopReason = rundir.EarlyStop
	for i := range rows {
		rows[i].Curve = []ledger.Episode{{Number: 1, Steps: 2000, Games: 1, Score: float64(i)}, {Number: 2, Steps: 4000, Games: 1}}
	}
	document, _ := Report(rows)
	testkit.Check(t, document.Write(filepath.Join(dir, "report.html")))
	for name, labels := range map[string][]string{
		"figure4":         {">1 of 10<", ">0 of 10<"},
		"figure5":         {">q_rate<", ">weight_rate<", "s range", "straight drift", "random walk: rate", "random walk: q_rate", "the theorem"},
		"learning-curves": {"N = 3000", "N = 10000", "= 0.05"},
	} {
		testkit.Must(png.Decode(bytes.NewReader(testkit.Read(t, dir, name+".png"))))(t)
		for _, label := range labels {
			if !bytes.Contains(testkit.Read(t, dir, name+".svg"), []byte(label)) {
				t.Errorf("%s has no %q", name, label)
			}
		}
	}
}

func TestOneRunWithoutARateIsTooNoisyAndNoError(t *testing.T) {
	rows := asClaimed.plant(rand.New(rand.NewPCG(1, 1)), 0.99)[8:9]
	rows[0].QRate = math.NaN()
	document, findings := Report(rows)
	document.Lead = "<script>"
	out := filepath.Join(t.TempDir(), "report.html")
	testkit.Check(t, document.Write(out))
	if strings.Count(findings.String(), string(stats.TooNoisy)) != 5 || bytes.Contains(testkit.Read(t, out), []byte("<script>")) {
		t.Errorf("got:\n%s", findings)
	}
}

func TestOnlyThePapersGridsOnBreakoutAreThePapers(t *testing.T) {
	rows := flat.plant(rand.New(rand.NewPCG(1, 1)), 0.99)
	rows[0].Grid = "run"
	rows[1].Config.Game = "boxing"
	if papers, others := Split(rows); len(papers) != 128 || len(others) != 2 {
		t.Errorf("%d rows are the paper's, and %d are not", len(papers), len(others))
	}
}

func TestARowWithoutAScoreIsLeftOut(t *testing.T) {
	rows := asClaimed.plant(rand.New(rand.NewPCG(1, 1)), 0.99)
	_, want := Report(rows[1:])
	rows[0].TestScore = math.NaN()
	document, got := Report(rows)
	if !slices.Equal(got, want) || strings.Contains(fmt.Sprint(document.Sections[1].Table), "NaN") {
		t.Errorf("got:\n%s%v", got, document.Sections[1].Table)
	}
}
