package graph

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
)

func TestTheMatrixProductIsGonums(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	operand := func(rows, columns int) (blas.Transpose, []float32, int) {
		transposed := blas.NoTrans
		if rng.IntN(2) == 0 {
			transposed, rows, columns = blas.Trans, columns, rows
		}
		stride := columns + rng.IntN(3)
		data := make([]float32, rows*stride)
		for i := range data {
			data[i] = float32(rng.NormFloat64())
		}
		return transposed, data, stride
	}
	for range 200 {
		m, n, k := 1+rng.IntN(140), 1+rng.IntN(140), 1+rng.IntN(140)
		tA, a, lda := operand(m, k)
		tB, b, ldb := operand(k, n)
		got := slices.Repeat([]float32{7}, m*(n+1))
		want := slices.Clone(got)
		fastBLAS{}.Sgemm(tA, tB, m, n, k, 1, a, lda, b, ldb, 0, got, n+1)
		gonum.Implementation{}.Sgemm(tA, tB, m, n, k, 1, a, lda, b, ldb, 0, want, n+1)
		if !slices.EqualFunc(got, want, func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-4 }) {
			t.Fatalf("%c%c, %d × %d × %d: the products differ", tA, tB, m, k, n)
		}
	}
}
