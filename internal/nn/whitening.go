package nn

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/breakout/breakout/env"
)

const (
	patchSide = 8 // in pixels

	// PatchSize is the number of pixels that one filter of the first convolution sees, in all the frames.
	PatchSize = History * patchSide * patchSide

	// varianceFloor keeps a direction that the sample never showed from being amplified without bound.
	varianceFloor = 1e-4

	// whiteningGrid is what the map's entries are rounded to. That hides the last bits of the
	// eigenvectors, which differ between processors.
	whiteningGrid = 1.0 / (1 << 10)
)

// A Whitening is the ZCA map of the first convolution's patches: after it, all the directions in
// which they vary have about the same variance. It is symmetric, and in the order of a filter's weights.
type Whitening [PatchSize][PatchSize]float32

// NewWhitening returns the map that gives the patches of some states a root mean square of scale in each such direction.
func NewWhitening(states []env.Observation, scale float64) (*Whitening, error) {
	var eigen mat.EigenSym
	if len(states) == 0 || !eigen.Factorize(patchMoments(states), true) {
		return nil, errors.New("cannot whiten the input with these states: give some from the game")
	}
	gains := eigen.Values(nil)
	for i, variance := range gains {
		gains[i] = 1 / math.Sqrt(variance+varianceFloor)
	}
	var vectors, zca mat.Dense
	eigen.VectorsTo(&vectors)
	zca.Product(&vectors, mat.NewDiagDense(PatchSize, gains), vectors.T())

	w := new(Whitening)
	for i := range w {
		for j := range i + 1 {
			w[i][j] = float32(scale * whiteningGrid * math.Round(zca.At(i, j)/whiteningGrid))
			w[j][i] = w[i][j]
		}
	}
	return w, nil
}

// patchMoments is the mean outer product of a patch with itself, with pixels from 0 to 1.
func patchMoments(states []env.Observation) *mat.SymDense {
	// Most patches recur, so each is multiplied once.
	counts, total := map[[PatchSize]byte]int{}, 0
	for i := range states {
		for top := 0; top+patchSide <= env.Side; top += Encoder[0].Stride {
			for left := 0; left+patchSide <= env.Side; left += Encoder[0].Stride {
				var patch [PatchSize]byte
				for row := range History * patchSide {
					copy(patch[row*patchSide:][:patchSide], states[i][row/patchSide][(top+row%patchSide)*env.Side+left:])
				}
				counts[patch]++
				total++
			}
		}
	}
	// The sums are of whole numbers, so their order changes no bit.
	moments, pixels := mat.NewSymDense(PatchSize, nil), mat.NewVecDense(PatchSize, nil)
	for patch, count := range counts {
		for i, pixel := range patch {
			pixels.SetVec(i, float64(pixel))
		}
		moments.SymRankOne(moments, float64(count), pixels)
	}
	moments.ScaleSym(1/(float64(total)*math.MaxUint8*math.MaxUint8), moments)
	return moments
}

// Whiten applies the map to each filter of the first convolution. The network then answers as if its patches had been whitened.
func (s Shape) Whiten(weights []float32, w *Whitening) {
	for filters := s.Tensors()[0].Of(weights); len(filters) > 0; filters = filters[PatchSize:] {
		before := [PatchSize]float32(filters)
		for i := range w {
			filters[i] = 0
			for j, weight := range before {
				filters[i] += float32(w[i][j] * weight) // the conversion keeps Arm from fusing the two steps
			}
		}
	}
}
