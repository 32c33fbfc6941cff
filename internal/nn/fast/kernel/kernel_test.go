package kernel

import (
	"math"
	"slices"
	"testing"
)

func TestRectifyKeepsPositivesAndNaN(t *testing.T) {
	y, s := make([]float32, Narrow), new(Sparse)
	y[1], y[2], y[30] = -1, 2, float32(math.NaN())
	s.Reset()
	Rectify(s, y, Narrow)
	if !slices.Equal(s.Channel, []uint8{2, 30}) || s.Value[0] != 2 {
		t.Errorf("got channels %v with values %v", s.Channel, s.Value)
	}
}

func TestIdleMomentsReachZeroWithoutDenormals(t *testing.T) {
	const leastNormal = 0x1p-126
	fill := func(v float32) []float32 { return slices.Repeat([]float32{v}, 16) }
	m, v, ball := fill(leastNormal), fill(leastNormal), fill(leastNormal)
	Adam(fill(1), m, v, fill(0), &AdamStep{0.9, 0.1, 0.999, 0.001, 1, 1})
	HeavyBall(fill(1), ball, fill(0), 1, 0.9)
	if m[0] != 0 || v[0] != 0 || ball[0] != 0 {
		t.Errorf("the moments are %g, %g and %g, want 0", m[0], v[0], ball[0])
	}
	if m[0] = leastNormal; m[0]/2 == 0 {
		t.Error("the thread was left flushing denormals")
	}
}
