package rundir

import (
	"fmt"

	"github.com/breakout/breakout/internal/sys/folder"
)

// Rates say how fast a run converged. One that could not be measured is nil.
type Rates struct {
	QRate        *float64 `json:"q_rate,omitempty"`
	QRateR2      *float64 `json:"q_rate_r2,omitempty"`
	WeightRate   *float64 `json:"weight_rate,omitempty"`
	WeightRateR2 *float64 `json:"weight_rate_r2,omitempty"`
}

// Distances are the columns of distances.csv, at the start and after each episode.
type Distances struct {
	Weights, Q                   []float64 // from their last values
	WeightsFromLimit, QFromLimit []float64 // from their fitted limits
}

// WriteDistances writes distances.csv.
func (d *Dir) WriteDistances(distances Distances) error {
	table := []byte("episode,distance,q_distance,weight_limit_distance,q_limit_distance\n")
	for episode := range distances.Weights {
		table = fmt.Append(table, episode)
		for _, column := range [][]float64{distances.Weights, distances.Q, distances.WeightsFromLimit, distances.QFromLimit} {
			table = appendCell(append(table, ','), column[episode])
		}
		table = append(table, '\n')
	}
	return d.Write(DistancesFile, folder.Bytes(table))
}
