package nn

// DuellingHead has an advantage A for each action, and then the state's value V.
// Q = V + A − mean(A).
const DuellingHead = "duelling"

type duelling struct{ actions int }

func newDuelling(actions int) Head { return duelling{actions} }

func (h duelling) Outputs() int { return h.actions + 1 }

func (h duelling) Value(outputs []float32, action int) float32 {
	advantages, value := outputs[:h.actions], outputs[h.actions]
	var sum float32
	for _, advantage := range advantages {
		sum += advantage
	}
	return value + (advantages[action] - sum/float32(h.actions))
}

func (h duelling) Loss(outputs []float32, lesson Lesson, gradient []float32) float64 {
	loss, slope := temporalDifference(h, outputs, lesson)
	for action := range h.actions {
		gradient[action] = -slope / float32(h.actions)
	}
	gradient[lesson.Action] += slope
	gradient[h.actions] = slope
	return loss
}
