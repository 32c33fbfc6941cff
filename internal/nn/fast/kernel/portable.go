package kernel

import (
	"math"
)

func row(matrix []float32, i, width int) []float32 { return matrix[i*width:][:width] }

func addScaled(dst, src []float32, scale float32) {
	for i, v := range src[:len(dst)] {
		dst[i] += scale * v
	}
}

func rectifyGo(ends []uint32, channel []uint8, value, y []float32, width, used int) {
	for i := range ends {
		for c, v := range row(y, i, width) {
			if v > 0 || math.IsNaN(float64(v)) {
				channel[used], value[used] = uint8(c), v
				used++
			}
		}
		ends[i] = uint32(used)
	}
}

func numberGo(numbers, idOf, last, ids []uint32, stride, first, next int) int {
	for i := range numbers {
		id := ids[i*stride]
		if int(last[id]) < first {
			last[id] = uint32(next)
			idOf[next] = id
			next++
		}
		numbers[i] = last[id]
	}
	return next
}

func productsGo(p []float32, x *Sparse, ids []uint32, w []float32, width, _ int) {
	clear(p)
	for i, id := range ids {
		for e := x.Start[id]; e < x.Start[id+1]; e++ {
			addScaled(row(p, i, width), row(w, int(x.Channel[e]), width), x.Value[e])
		}
	}
}

func gatherGo(y, first, p []float32, index []uint32, base, fan, width int) {
	rows := len(y) / width
	for i := range rows {
		sum := row(y, i, width)
		copy(sum, first)
		for f := range fan {
			addScaled(sum, row(p, int(index[f*rows+i])-base, width), 1)
		}
	}
}

func scatterGo(dp, dy []float32, index []uint32, base, width int) {
	clear(dp)
	for i, to := range index {
		addScaled(row(dp, int(to)-base, width), row(dy, i, width), 1)
	}
}

func outerGo(dw []float32, x *Sparse, ids []uint32, dp []float32, width int) {
	for i, id := range ids {
		for e := x.Start[id]; e < x.Start[id+1]; e++ {
			addScaled(row(dw, int(x.Channel[e]), width), row(dp, i, width), x.Value[e])
		}
	}
}

func dotsGo(dx []float32, x *Sparse, ids []uint32, dp, w []float32, _ int) {
	for i, id := range ids {
		gradient := row(dp, i, Wide)
		for e := x.Start[id]; e < x.Start[id+1]; e++ {
			var dot float32
			for c, weight := range row(w, int(x.Channel[e]), Wide) {
				dot += weight * gradient[c]
			}
			dx[e] += dot
		}
	}
}

// flush zeroes a denormal. Idle moments decay into that range, where many CPUs are very slow.
func flush(v float32) float32 {
	if math.Float32bits(v)&0x7f800000 == 0 {
		return 0
	}
	return v
}

func adamGo(w, m, v, g []float32, s *AdamStep) {
	for i, gradient := range g {
		m[i] = flush(s.Beta1*m[i] + s.Gain1*gradient)
		v[i] = flush(s.Beta2*v[i] + s.Gain2*gradient*gradient)
		w[i] -= s.LearningRate * (m[i] / (float32(math.Sqrt(float64(v[i]))) + s.Floor))
	}
	clear(g)
}

func heavyBallGo(w, m, g []float32, rate, beta float32) {
	for i, gradient := range g {
		m[i] = flush(beta*m[i] + gradient)
		w[i] -= rate * m[i]
	}
	clear(g)
}
