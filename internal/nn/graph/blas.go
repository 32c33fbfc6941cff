package graph

import (
	"slices"
	"sync"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/gonum"
	G "gorgonia.org/gorgonia"

	"github.com/breakout/breakout/internal/nn/fast/kernel"
)

// fastBLAS is gonum's, with a matrix product that uses the processor's fused multiply-adds. It sums each
// element in one order, whatever the matrices' sizes. Other BLASes do not, and a state's values would
// then depend on its batch. A test holds it to gonum's own.
type fastBLAS struct{ gonum.Implementation }

var useFastBLAS = sync.OnceFunc(func() { G.Use(fastBLAS{}) })

// A matrix is a BLAS operand, transposed or not.
type matrix struct {
	data             []float32
	rowStep, colStep int
}

func newMatrix(t blas.Transpose, data []float32, stride int) matrix {
	if t == blas.NoTrans {
		return matrix{data, stride, 1}
	}
	return matrix{data, 1, stride}
}

// copyRow copies a row from a column on, until to is full.
func (m matrix) copyRow(to []float32, row, column int) {
	from := m.data[row*m.rowStep+column*m.colStep:]
	if m.colStep == 1 {
		copy(to, from)
		return
	}
	for i := range to {
		to[i] = from[i*m.colStep]
	}
}

// The product is made in tiles, which fit the first-level cache.
const tile = kernel.Wide

type tiles struct {
	a        kernel.Sparse // with every entry
	b        []float32     // k × n, tile by tile
	products [tile * tile]float32
	sums     []float32
}

var (
	spareTiles = sync.Pool{New: func() any { return new(tiles) }}
	inOrder    = func() (numbers [tile]uint32) {
		for i := range numbers {
			numbers[i] = uint32(i)
		}
		return numbers
	}()
)

// Sgemm sets c, which is m × n, to alpha·a·b + beta·c.
func (f fastBLAS) Sgemm(tA, tB blas.Transpose, m, n, k int, alpha float32, a []float32, lda int, b []float32, ldb int, beta float32, c []float32, ldc int) {
	if alpha != 1 || beta != 0 { // Gorgonia never asks for those
		f.Implementation.Sgemm(tA, tB, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)
		return
	}
	t := spareTiles.Get().(*tiles)
	defer spareTiles.Put(t)
	across := (n + tile - 1) / tile
	t.packB(newMatrix(tB, b, ldb), n, k, across)
	for top := 0; top < m; top += tile {
		rows := min(tile, m-top)
		t.sums = slices.Grow(t.sums[:0], across*rows*tile)[:across*rows*tile]
		clear(t.sums)
		for depth := 0; depth < k; depth += tile {
			t.packA(newMatrix(tA, a, lda), top, rows, depth, min(tile, k-depth))
			for j := range across {
				kernel.Products(t.products[:], &t.a, inOrder[:rows], t.b[(j*k+depth)*tile:], tile, 0)
				kernel.Gather(t.sums[j*rows*tile:][:rows*tile], nil, t.products[:], inOrder[:], 0, 1, tile)
			}
		}
		for j := range across {
			for i := range rows {
				copy(c[(top+i)*ldc:][j*tile:n], t.sums[(j*rows+i)*tile:][:tile])
			}
		}
	}
}

// packB leaves the columns past n as they were, since their products are dropped.
func (t *tiles) packB(b matrix, n, k, across int) {
	t.b = slices.Grow(t.b[:0], across*k*tile)[:across*k*tile]
	for j := range across {
		for row := range k {
			b.copyRow(t.b[(j*k+row)*tile:][:min(tile, n-j*tile)], row, j*tile)
		}
	}
}

func (t *tiles) packA(a matrix, top, rows, left, columns int) {
	if t.a.Len() != rows || len(t.a.Value) != rows*columns {
		t.a.Reset()
		for range rows {
			for column := range columns {
				t.a.Channel, t.a.Value = append(t.a.Channel, uint8(column)), append(t.a.Value, 0)
			}
			t.a.Start = append(t.a.Start, uint32(len(t.a.Value)))
		}
	}
	for i := range rows {
		a.copyRow(t.a.Values(i), top+i, left)
	}
}
