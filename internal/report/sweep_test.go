package report

import (
	"bytes"
	"image/png"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/run/ledger"
	"github.com/breakout/breakout/internal/stats"
	"github.com/breakout/breakout/internal/testkit"
)

// planted makes rows that follow both of the paper's lines at the given strength.
func planted(strength, gamma float64) (rows []ledger.Row) {
	rng := rand.New(rand.NewPCG(1, 1))
	for run := range 20 {
		four, five, point := config.Default(), config.Default(), float64(1+run%4)
		four.Seed, four.Gamma, four.BufferSize = run/4, gamma, 2500*int(point)
		five.Seed, five.Gamma, five.Patience, five.EpsilonStart, five.EpsilonEnd = run/4, gamma, 0, point/100, point/10_000
		rows = append(rows,
			ledger.Row{Grid: "figure4", Config: four, Steps: 4e5, TestScore: 60 - strength*2000/math.Sqrt(float64(four.BufferSize)) + rng.NormFloat64()},
			ledger.Row{Grid: "figure5", Config: five, Steps: 4e5, Rate: 0.98 + (strength*point+rng.NormFloat64()/3)/1000})
	}
	return rows
}

func TestEachSetOfSettingsGetsItsOwnVerdicts(t *testing.T) {
	dir := t.TempDir()
	rows := append(append(planted(1, 0.7), planted(0, 0.8)...), planted(-1, 0.9)...)
	want := map[string]stats.Verdict{"(gamma = 0.7)": stats.Supported, "(gamma = 0.8)": stats.TooNoisy, "(gamma = 0.9)": stats.Contradicted}
	judged := 0
	for _, f := range testkit.Must(Sweep(filepath.Join(dir, "report.html"), rows))(t) {
		if at := strings.LastIndex(f.Claim, "("); strings.Contains(f.Claim, "linearly") {
			if judged++; f.Verdict != want[f.Claim[at:]] || !strings.Contains(f.Evidence, "20 runs") {
				t.Errorf("%+v", f)
			}
		}
	}
	if judged != 6 {
		t.Errorf("%d lines were judged, want 6", judged)
	}
	testkit.Must(png.Decode(bytes.NewReader(testkit.Read(t, dir, "figure4.png"))))(t)
	for _, label := range []string{"s range", "straight drift", "random walk"} {
		if !bytes.Contains(testkit.Read(t, dir, "figure5.svg"), []byte(label)) {
			t.Errorf("Figure 5 has no %q", label)
		}
	}
}

func TestOneRunWithoutARateIsTooNoisyAndNoError(t *testing.T) {
	rows := planted(1, 0.99)[1:2]
	rows[0].Rate, rows[0].Version = math.NaN(), "<script>"
	out := filepath.Join(t.TempDir(), "report.html")
	findings := testkit.Must(Sweep(out, rows))(t)
	if strings.Count(findings.String(), string(stats.TooNoisy)) != 3 || bytes.Contains(testkit.Read(t, out), []byte("<script>")) {
		t.Errorf("got:\n%s", findings)
	}
}
