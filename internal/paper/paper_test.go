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
	asClaimed   = world{func(n float64) float64 { return 80 - 1600/math.Sqrt(n) }, func(e float64) float64 { return 0.97 + 0.02*e }}
	logarithmic = world{func(n float64) float64 { return 12*math.Log(n) - 60 }, func(e float64) float64 { return 0.995 + 0.005*math.Log(e) }}
	reversed    = world{func(n float64) float64 { return 20 + 2000/math.Sqrt(n) }, func(e float64) float64 { return 0.99 - 0.02*e }}
	flat        = world{func(float64) float64 { return 50 }, func(float64) float64 { return 0.995 }}
	// Only the first point of each axis stands out.
	oneEnd = world{
		func(n float64) float64 { return 50 - 40*math.Floor(500/n) },
		func(e float64) float64 { return 0.995 - 0.02*math.Floor(0.01/e) },
	}
)

func plantedRow(grid string, seed int, score float64) ledger.Row {
	row := ledger.Row{Grid: grid, Config: config.Default(), Steps: 4e5, StopReason: rundir.EpisodeCap, TestScore: score, WeightRate: 0.999}
	row.Config.Seed = seed
	return row
}

// plant makes the rows of both sweeps. As in real runs, the scatter grows with the score.
func (w world) plant(rng *rand.Rand, gamma float64) (rows []ledger.Row) {
	for seed := range 10 {
		add := func(grid string, n int, epsilon float64) {
			row := plantedRow(grid, seed, w.score(float64(n))*(1+0.1*rng.NormFloat64()))
			row.QRate = w.rate(epsilon) + 0.002*rng.NormFloat64()
			row.Config.Gamma, row.Config.BufferSize, row.Config.EpsilonStart, row.Config.EpsilonEnd = gamma, n, epsilon, epsilon/100
			if grid == explorationGrid {
				row.Config.Patience = 0
			}
			rows = append(rows, row)
		}
		for _, n := range []int{500, 1000, 2000, 3000, 4000, 5000, 6000, 7000, 8000, 9000, 10_000, 30_000, 100_000} {
			add(bufferGrid, n, 1)
		}
		for _, epsilon := range []float64{0.01, 0.02, 0.03, 0.04, 0.05, 0.1, 0.2, 0.5} {
			add(explorationGrid, 2000, epsilon)
		}
	}
	return rows
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

const (
	falls      = "Test error falls as N grows"
	linear     = "Test error is linear in 1/√N"
	spread     = "The spread between seeds is smaller at large N"
	rateRises  = "The convergence rate rises with ε₀"
	rateLinear = "The convergence rate is linear in ε₀"
)

func TestPlantedTablesGetTheirVerdicts(t *testing.T) {
	type claim struct{ grid, text string }
	const tables = 40
	const yes, no, neither = stats.Supported, stats.Contradicted, stats.TooNoisy
	for name, c := range map[string]struct {
		world world
		want  map[claim]stats.Verdict // in at least 85% of the tables
	}{
		"a line, which a narrow range cannot show": {asClaimed, map[claim]stats.Verdict{
			{"wide", falls}: yes, {"wide", linear}: yes, {"wide", spread}: no, {"wide", rateRises}: yes, {"wide", rateLinear}: yes,
			{"paper", falls}: yes, {"paper", linear}: neither, {"paper", rateLinear}: neither,
		}},
		"a logarithm, which a narrow range cannot show": {logarithmic, map[claim]stats.Verdict{
			{"wide", falls}: yes, {"wide", linear}: no, {"wide", rateRises}: yes, {"wide", rateLinear}: no,
			{"paper", falls}: yes, {"paper", linear}: neither,
		}},
		"the other way": {reversed, map[claim]stats.Verdict{
			{"wide", falls}: no, {"wide", linear}: no, {"wide", spread}: yes, {"wide", rateRises}: no, {"wide", rateLinear}: no, {"paper", linear}: no,
		}},
		"a trend that hangs on one end point": {oneEnd, map[claim]stats.Verdict{
			{"wide", falls}: neither, {"wide", rateRises}: neither, {"paper", rateRises}: neither,
		}},
		"noise": {flat, map[claim]stats.Verdict{
			{"wide", falls}: neither, {"wide", linear}: neither, {"wide", spread}: neither, {"wide", rateRises}: neither, {"wide", rateLinear}: neither,
			{"paper", falls}: neither, {"paper", linear}: neither, {"paper", spread}: neither, {"paper", rateRises}: neither, {"paper", rateLinear}: neither,
		}},
	} {
		rng := seeded()
		right := map[claim]int{}
		for range tables {
			_, findings := Report(c.world.plant(rng, 0.99))
			for _, f := range findings {
				if f.Verdict == c.want[claim{f.Grid, f.Claim}] {
					right[claim{f.Grid, f.Claim}]++
				}
				if (f.Verdict == neither) != (strings.Contains(f.Evidence, "seeds a point") || strings.Contains(f.Evidence, "fit alike")) {
					t.Fatalf("%s: an undecided claim, and no other, must say why: %+v", name, f)
				}
			}
		}
		for claim, verdict := range c.want {
			if right[claim] < tables*85/100 {
				t.Errorf("%s: %v is %s in %d of %d tables", name, claim, verdict, right[claim], tables)
			}
		}
	}
}

func verdicts(findings stats.Findings, grid string) map[string]stats.Verdict {
	all := map[string]stats.Verdict{}
	for _, f := range findings {
		if f.Grid == grid {
			all[f.Claim] = f.Verdict
		}
	}
	return all
}

func TestEachSetOfSettingsGetsItsOwnVerdicts(t *testing.T) {
	rng := seeded()
	_, findings := Report(slices.Concat(asClaimed.plant(rng, 0.7), flat.plant(rng, 0.8), reversed.plant(rng, 0.9)))
	for label, want := range map[string]stats.Verdict{" (gamma = 0.7)": stats.Supported, " (gamma = 0.8)": stats.TooNoisy, " (gamma = 0.9)": stats.Contradicted} {
		if got := verdicts(findings, "wide"); got[falls+label] != want || got[rateRises+label] != want {
			t.Errorf("want %s for%s:\n%s", want, label, findings)
		}
	}
}

func TestTheDefaultRunServesFigure5UnlessOneStoppedEarly(t *testing.T) {
	rows := asClaimed.plant(seeded(), 0.99)
	if _, findings := Report(rows); !strings.Contains(findings.String(), " without 1.") {
		t.Errorf("ε₀ = 1 is missing:\n%s", findings)
	}
	rows[slices.IndexFunc(rows, func(r ledger.Row) bool { return r.Config.BufferSize == 2000 })].StopReason = rundir.EarlyStop
	if _, findings := Report(rows); !strings.Contains(findings.String(), " without 0.5.") {
		t.Errorf("the last point is not ε₀ = 0.5:\n%s", findings)
	}
}

func otherGrids(rng *rand.Rand) (rows []ledger.Row) {
	for seed := range 5 {
		for _, n := range []int{500, 1000, 2000, 4000, 8000} {
			row := plantedRow(theoremGrid, seed, 50-1000/math.Sqrt(float64(n))+rng.NormFloat64())
			row.Config.BufferSize, row.Config.EpisodeSteps, row.Config.UpdatePeriodSteps, row.Config.TargetPeriodSteps = n, n, n, n
			rows = append(rows, row)
		}
		for n, score := range map[int]float64{1000: 60, 10_000: 20} {
			row := plantedRow(linearHeadGrid, seed, score+float64(seed))
			row.Config.BufferSize, row.Config.Head, row.Config.HeadWidth = n, "linear", 512
			rows = append(rows, row)
		}
	}
	return rows
}

func TestAlgorithm1AndTheLinearHeadHaveVerdictsOfTheirOwn(t *testing.T) {
	_, findings := Report(otherGrids(seeded()))
	if got := verdicts(findings, "algorithm-1"); len(findings) != 3 || got[falls] != stats.Supported || got[linear] != stats.Supported {
		t.Errorf("got:\n%s", findings)
	}
	if f := findings[0]; f.Grid != "linear-head" || f.Verdict != stats.Contradicted || !strings.Contains(f.Evidence, "by -40.00 ") {
		t.Errorf("got %+v", f)
	}
}

func TestThePageAndTheFiguresShowWhatAReaderNeeds(t *testing.T) {
	rows, dir := slices.Concat(asClaimed.plant(seeded(), 0.99), otherGrids(seeded())), t.TempDir()
	rows[0].StopReason = rundir.EarlyStop
	for i := range rows {
		for episode := range 4 {
			number := float64(episode + 1)
			rows[i].Curve = append(rows[i].Curve, ledger.Episode{Number: number, Steps: 2000 * number, Games: 1, Score: number * float64(i), WeightDistance: math.Pow(0.5, number)})
		}
	}
	document, _ := Report(rows)
	testkit.Check(t, document.Write(filepath.Join(dir, "report.html")))
	for name, labels := range map[string][]string{
		"figure4":         {"fit of log N", "predicted by 1/N", ">100000<"},
		"figure5":         {"random walk", "wide grid"},
		"linear-head":     {"linear head of 512 units", "paper head of 128 units"},
		"algorithm-1":     {"fit of log N", ">8000<"},
		"learning-curves": {"N = 3000", "N = 100000", "= 0.05"},
	} {
		testkit.Must(png.Decode(bytes.NewReader(testkit.Read(t, dir, name+".png"))))(t)
		for _, label := range labels {
			if !bytes.Contains(testkit.Read(t, dir, name+".svg"), []byte(label)) {
				t.Errorf("%s has no %q", name, label)
			}
		}
	}
	page := string(testkit.Read(t, dir, "report.html"))
	for text, want := range map[string]bool{
		"head_width = 128 or 512": true, "have not converged": true, "<td>0.5000 ± 0.0000<": true, "<td>0.9868<": true, "1 stopped early": true,
		"0 stopped early": false, "NaN": false,
	} {
		if strings.Contains(page, text) != want {
			t.Errorf("the page has %q: %v", text, !want)
		}
	}
}

func TestThePublishedRunsPredictWhatWasSaidBeforeTheWideSweep(t *testing.T) {
	rows := testkit.Must(ledger.ReadPath("../../results/appendix-f"))(t)
	for _, n := range []int{500, 100_000} {
		row := plantedRow(bufferGrid, 0, 1)
		row.Config.BufferSize = n
		rows = append(rows, row)
	}
	document, _ := Report(rows)
	for _, want := range []string{"[500 1 1.0 400000 8.7 -33.9 27.7 40.8]", "[100000 1 1.0 400000 62.2 57.1 73.8 183.0]"} {
		if table := document.Sections[3].Table; !strings.Contains(fmt.Sprint(table), want) {
			t.Errorf("no row %s in %v", want, table)
		}
	}
}

func TestOneRunWithoutARateIsTooNoisyAndNoError(t *testing.T) {
	rows := asClaimed.plant(seeded(), 0.99)[13:14]
	rows[0].QRate = math.NaN()
	document, findings := Report(rows)
	document.Lead = "<script>"
	out := filepath.Join(t.TempDir(), "report.html")
	testkit.Check(t, document.Write(out))
	if strings.Count(findings.String(), string(stats.TooNoisy)) != 2 || bytes.Contains(testkit.Read(t, out), []byte("<script>")) {
		t.Errorf("got:\n%s", findings)
	}
}

func TestOnlyThePapersGridsOnBreakoutAreThePapers(t *testing.T) {
	rows := flat.plant(seeded(), 0.99)
	rows[0].Grid = "run"
	rows[1].Config.Game = "boxing"
	if papers, others := Split(rows); len(papers) != len(rows)-2 || len(others) != 2 {
		t.Errorf("%d rows are the paper's, and %d are not", len(papers), len(others))
	}
}

func TestARowWithoutAScoreIsLeftOut(t *testing.T) {
	rows := asClaimed.plant(seeded(), 0.99)
	_, want := Report(rows[1:])
	rows[0].TestScore = math.NaN()
	document, got := Report(rows)
	if !slices.Equal(got, want) || strings.Contains(fmt.Sprint(document.Sections[3].Table), "NaN") {
		t.Errorf("got:\n%s%v", got, document.Sections[3].Table)
	}
}
