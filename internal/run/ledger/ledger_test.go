package ledger

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/testkit"
)

func written(t testing.TB, rows []Row) string {
	dir := t.TempDir()
	testkit.Check(t, Write(dir, rows))
	return string(testkit.Read(t, dir, File))
}

func twoRows() []Row {
	rows := []Row{{Grid: "a", Config: config.Default(), Steps: 4e5, TestScore: 31.5, Rate: math.NaN()}, {Grid: "a", Config: config.Default(), Rate: 0.99}}
	rows[1].Config.LearningRate = 1e-5
	return rows
}

func TestRowsComeBackAfterASpreadsheet(t *testing.T) {
	file := written(t, twoRows())
	_, body, _ := strings.Cut(file, "\n")
	for name, text := range map[string]string{
		"as written":  file,
		"Excel":       "\ufeff" + strings.NewReplacer("\n", "\r\n", "1e-05", "1.00E-05").Replace(file) + ",,,\r\n",
		"semicolons":  strings.ReplaceAll(file, ",", ";"),
		"R or pandas": strings.NewReplacer(",,breakout", ",NA,breakout", "\n1,", "\n1.0,").Replace(file),
		"rows twice":  file + body,
	} {
		if rows, err := parse([]byte(text)); err != nil || fmt.Sprint(rows) != fmt.Sprint(twoRows()) {
			t.Errorf("%s: got %v and error %v", name, rows, err)
		}
	}
}

func TestBadRowsAreRefusedByLine(t *testing.T) {
	const header = "format,seed,steps,test_score\n"
	for text, cause := range map[string]string{
		"": "header", header + "1,0,5": "line 2 has 3 cells", header + "2,0,5,1": `format "2"`,
		header + "1,-1,5,1": "line 2: seed", header + "1,0,5,many": "line 2: test_score",
	} {
		_, err := parse([]byte(text))
		testkit.Refused(t, err, cause)
	}
}

func FuzzAcceptedRowsSurviveTheirOwnFile(f *testing.F) {
	f.Add(written(f, twoRows()))
	f.Add("format;seed;steps;test_score\n1;0;5;\"1\"")
	f.Fuzz(func(t *testing.T, text string) {
		if rows, err := parse([]byte(text)); err == nil {
			if again, err := parse([]byte(written(t, rows))); err != nil || fmt.Sprint(again) != fmt.Sprint(rows) {
				t.Errorf("%v came back as %v, with error %v", rows, again, err)
			}
		}
	})
}
