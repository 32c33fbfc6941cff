package nn

import (
	"math"
	"testing"
)

func TestActionsAreDrawnFromTheSoftmax(t *testing.T) {
	const draws = 10_000
	q := []float32{5, 5 + 0.5*math.Ln2, -1e30, 5} // at a temperature of 0.5, the second is twice as likely
	var counts [4]int
	for i := range draws {
		counts[Temperature(0.5).Draw(q, (float64(i)+0.5)/draws)]++
	}
	if counts != [4]int{2500, 5000, 0, 2500} {
		t.Errorf("got %v", counts)
	}
}

func TestATemperatureRisesByItselfForEachSpanOfQuietSteps(t *testing.T) {
	if risen, kept := Temperature(0.5).Risen(15, 10), Temperature(0.5).Risen(15, 0); risen != 1.25 || kept != 0.5 {
		t.Errorf("got %v, and %v where it does not rise", risen, kept)
	}
}
