package ledger

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/run/config"
	"github.com/breakout/breakout/internal/sys/folder"
	"github.com/breakout/breakout/internal/testkit"
)

func written(t testing.TB, rows []Row) string {
	dir := t.TempDir()
	testkit.Check(t, Write(testkit.Must(folder.Open(dir))(t), rows))
	return string(testkit.Read(t, dir, File))
}

func twoRows() []Row {
	rows := []Row{{Grid: "a", Config: config.Default(), Steps: 4e5, TestScore: 31.5, QRate: math.NaN()}, {Grid: "a", Config: config.Default(), QRate: 0.99}}
	rows[1].Config.LearningRate = 1e-5
	return rows
}

func TestRowsComeBackAfterASpreadsheet(t *testing.T) {
	file := written(t, twoRows())
	_, body, _ := strings.Cut(file, "\n")
	for name, text := range map[string]string{
		"as written":     file,
		"Excel":          "\ufeff" + strings.NewReplacer("\n", "\r\n", "1e-05", "1.00E-05").Replace(file) + ",,,\r\n",
		"semicolons":     strings.ReplaceAll(file, ",", ";"),
		"R or pandas":    strings.NewReplacer(",31.5,0,,", ",31.5,0,NA,", "\n1,", "\n1.0,").Replace(file),
		"typed header":   strings.NewReplacer("learning_rate", "Learning-Rate", "test_score", "Test Score").Replace(file),
		"decimal commas": "My sweep\n" + strings.NewReplacer(",", ";", ".", ",", "400000", "400.000", ",32,", ";32,000;").Replace(file),
		"rows twice":     file + body,
	} {
		if rows, err := parse([]byte(text)); err != nil || written(t, rows) != file {
			t.Errorf("%s: got %v and error %v", name, rows, err)
		}
	}
}

func TestBadRowsAreRefusedByLine(t *testing.T) {
	const header = "format,seed,steps,test_score\n"
	for text, cause := range map[string]string{
		"": "header", header + "1,0,5": "line 2 has 3 cells", header + "2,0,5,1": `format "2"`,
		header + "1,-1,5,1": "line 2: seed", header + "1,0,5,many": "line 2: test_score",
		header + "1,,5,1": "line 2: seed is empty", header + "1,0,5,1\n1,0,5,2": "line 2 and line 3 have the same settings, but differ in test_score",
		"format,seed,steps,test_score,bufer_size": `"bufer_size" and no column buffer_size`,
	} {
		_, err := parse([]byte(text))
		testkit.Refused(t, err, cause)
	}
}

func folderWith(t *testing.T, files map[string]string) *folder.Folder {
	dir := testkit.Must(folder.Open(t.TempDir()))(t)
	t.Cleanup(dir.Close)
	for name, text := range files {
		testkit.Check(t, dir.Write(name, folder.Bytes([]byte(text))))
	}
	return dir
}

func TestTheUsersColumnsAreKeptInEveryTable(t *testing.T) {
	dir := folderWith(t, map[string]string{
		File:       "notes,format,run,seed,steps,test_score\n\"caf\xe9, \"\"good\"\"\",1,a,0,5,1\n",
		CurvesFile: "format,run,episode,score,Mine\n1,a,2,7,second\n1,a,1,6,first\n1,gone,1,6,unclaimed\n",
	})
	rows := testkit.Must(Read(dir))(t)
	again := Row{Name: "b", Config: rows[0].Config, Curve: []Episode{{}}}
	added := twoRows()[1]
	testkit.Check(t, Write(dir, Merge(append(rows, again, added))))
	for name, want := range map[string][]string{File: {",notes\n", ",\"caf\xe9, \"\"good\"\"\"\n", ",\n"}, CurvesFile: {",Mine\n", ",first\n", ",second\n", ",unclaimed\n"}} {
		lines := slices.Collect(strings.Lines(string(testkit.Read(t, dir.File(name)))))
		if !slices.EqualFunc(lines, want, strings.HasSuffix) {
			t.Errorf("%s is %q", name, lines)
		}
	}
}

func TestAStoredTableKeepsItsRate(t *testing.T) {
	dir := folderWith(t, map[string]string{File: "format,seed,steps,test_score,rate\n1,0,5,1,0.9925\n"})
	if got := written(t, testkit.Must(Read(dir))(t)); !strings.Contains(got, ",rate\n") || !strings.HasSuffix(got, ",0.9925\n") {
		t.Errorf("got %q", got)
	}
}

func TestAnEmptyScoreIsNamedByItsLine(t *testing.T) {
	rows := testkit.Must(Read(folderWith(t, map[string]string{File: "format,grid,seed,steps,test_score\n1,a,0,5,1\n\n1,a,1,5,\n"})))(t)
	if gaps := Caveats(rows); len(rows) != 2 || !strings.Contains(gaps[0], "runs.csv line 4 has no test_score") {
		t.Errorf("got %q", gaps)
	}
}

func TestRunsThatLackTheirCurvesAreNamed(t *testing.T) {
	const runs, header = "format,run,grid,seed,steps,episodes_done,test_score\n1,a,g,0,5,2,1\n1,b,g,1,5,2,1\n", "format,run,episode,score\n"
	for curves, want := range map[string]string{
		header + "1,a,1,6\n1,a,2,6\n1,b,1,6\n1,b,2,6\n": "",
		header + "1,a,1,6\n1,a,2,6\n1,b,1,6\n1,b":       "curves of b (it has 1 of 2 rows)",
		header + "1,A1,1,6\n1,A1,2,6\n1,b,1,6\n1,b,2,6": "curves of a",
		"format,ru": "curves of a, b",
	} {
		caveats := Caveats(testkit.Must(Read(folderWith(t, map[string]string{File: runs, CurvesFile: curves})))(t))
		if _, got, _ := strings.Cut(caveats[0], CurvesFile+" lacks the learning "); got != want {
			t.Errorf("%q gave %q", curves, caveats)
		}
	}
}

func FuzzAcceptedRowsSurviveTheirOwnFile(f *testing.F) {
	f.Add(written(f, twoRows()))
	f.Add("format;seed;steps;test_score\n1;0;5;\"1\"")
	f.Fuzz(func(t *testing.T, text string) {
		if rows, err := parse([]byte(text)); err == nil {
			if again, err := parse([]byte(written(t, rows))); err != nil || written(t, again) != written(t, rows) {
				t.Errorf("%v came back as %v, with error %v", rows, again, err)
			}
		}
	})
}
