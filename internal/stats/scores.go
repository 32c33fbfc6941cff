package stats

import "slices"

// Median is the middle score, or the mean of the middle two.
func Median(scores []int) float64 {
	sorted := slices.Sorted(slices.Values(scores))
	return float64(sorted[(len(sorted)-1)/2]+sorted[len(sorted)/2]) / 2
}

// InterquartileMean leaves out the lowest and the highest quarter of the scores, each rounded down
// to whole scores, as in Agarwal et al. (2021).
func InterquartileMean(scores []int) float64 {
	quarter := len(scores) / 4
	middle := slices.Sorted(slices.Values(scores))[quarter : len(scores)-quarter]
	sum := 0
	for _, score := range middle {
		sum += score
	}
	return float64(sum) / float64(len(middle))
}

// PairedDifference gives the mean of a less that of b, where a[i] and b[i] come from one seed. Its
// interval holds however much a shared seed ties two scores together.
func PairedDifference(a, b []int) Interval {
	differences := make([]float64, len(a))
	for i := range a {
		differences[i] = float64(a[i] - b[i])
	}
	return Mean(differences)
}

// ProbabilityOfImprovement is the chance that any one of a beats any one of b. A tie counts half.
func ProbabilityOfImprovement(a, b []int) float64 {
	sorted := slices.Sorted(slices.Values(b))
	halfWins := 0
	for _, score := range a {
		below, _ := slices.BinarySearch(sorted, score)
		notAbove, _ := slices.BinarySearch(sorted, score+1)
		halfWins += below + notAbove
	}
	return float64(halfWins) / 2 / float64(len(a)) / float64(len(b))
}
