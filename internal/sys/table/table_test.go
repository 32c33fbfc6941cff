package table

import (
	"fmt"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

func numbers(text string) (all []float64, err error) {
	t, err := Parse(text, "test_score", "steps")
	if err != nil {
		return nil, err
	}
	for _, row := range t.Rows {
		for _, column := range []string{"test_score", "steps"} {
			value, err := row.Number(column)
			if err != nil {
				return nil, err
			}
			all = append(all, value)
		}
	}
	return all, nil
}

func TestTablesAsPeopleSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":            "test_score,steps\n-0.5,2000\n1.125,NA\n",
		"typed header":     "Test-Score , STEPS\n-0.5, 2000\n1.125,\n",
		"decimal commas":   "test_score;steps\n-0,5;2.000\n1,125;\n",
		"quoted commas":    "test_score,steps\n\"-0,5\",2000\n\"1,125\",\n",
		"thousands":        "test_score\tsteps\n−0.5\t2,000\n1.125\t#N/A\n",
		"spaces in number": "test_score;steps\n-5,00E-01;2\u00a0000\n1,125;\n",
		"sep line":         "sep=;\ntest_score;steps\n-0.5;2000\n1.125;\n",
		"title":            "My \"best\" runs, by steps\n,,\ntest_score,steps,\n-0.5,2000,\n\n1.125,,,\n",
		"two files joined": "test_score,steps\n-0.5,2000\ntest_score,steps\n1.125,",
	} {
		if got, err := numbers(text); fmt.Sprint(got) != "[-0.5 2000 1.125 NaN]" {
			t.Errorf("%s: got %v and error %v", name, got, err)
		}
	}
}

func TestWhatIsAmbiguousIsRefusedByName(t *testing.T) {
	for text, cause := range map[string]string{
		"test_score;steps\n3;2.000":                  `line 2: steps is "2.000", which may be 2 or 2000`,
		"test_score;steps\n0,5;0.5\n1,125;1":         `line 3: test_score is "1,125", which may be 1125 or 1.125`,
		"test_score,steps,Test Score\n1,2,3":         `"test_score" and "Test Score" mean the same`,
		"title\ntest_score,step\n1,2":                "the column steps",
		"title\ntest_score,steps\n1,2\n\"3,4\n5,6\n": "line 4",
		"test_score,steps\n1,5,2000":                 "line 2 has 3 cells",
	} {
		_, err := numbers(text)
		testkit.Refused(t, err, cause)
	}
}
