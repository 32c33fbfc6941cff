package testkit

import (
	"math"

	"github.com/breakout/breakout/internal/nn"
)

// BinsHead names a head that only tests have. It is as unlike the real ones as can be, with many
// outputs and a loss of its own, and shows that neither a backend nor the agent has to know a head.
const BinsHead = "bins"

// AddBinsHead puts it in the list.
func AddBinsHead() {
	nn.Heads[BinsHead] = func(actions int) nn.Head { return bins{actions} }
}

// bins has a softmax over the returns 0, binWidth, 2·binWidth… for each action.
type bins struct{ actions int }

const (
	binCount = 35
	binWidth = 1.0 / 16
)

func (h bins) Outputs() int { return h.actions * binCount }

func chances(outputs []float32, action int) (chance [binCount]float64) {
	var sum float64
	for bin := range chance {
		chance[bin] = math.Exp(float64(outputs[action*binCount+bin]))
		sum += chance[bin]
	}
	for bin := range chance {
		chance[bin] /= sum
	}
	return chance
}

func (bins) Value(outputs []float32, action int) (mean float32) {
	for bin, chance := range chances(outputs, action) {
		mean += float32(chance * float64(bin) * binWidth)
	}
	return mean
}

// Loss is the cross-entropy with the bin nearest to the target.
func (h bins) Loss(outputs []float32, lesson nn.Lesson, gradient []float32) float64 {
	target := lesson.Reward - lesson.Penalty
	if lesson.Next != nil {
		target += lesson.Discount * h.Value(lesson.Next, lesson.NextAction)
	}
	nearest := max(0, min(int(target/binWidth+0.5), binCount-1))
	chance := chances(outputs, lesson.Action)
	loss := -math.Log(chance[nearest])
	chance[nearest]--
	for bin, slope := range chance {
		gradient[lesson.Action*binCount+bin] = float32(slope / float64(lesson.BatchSize))
	}
	return loss
}
