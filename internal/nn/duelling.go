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

func (h duelling) Values(outputs, q []float32) {
	for action := range q {
		q[action] = h.Value(outputs, action)
	}
}

func (h duelling) Loss(outputs []float32, td TDTarget, gradient []float32) float64 {
	loss, byQ := temporalDifference(h, outputs, td)
	for action := range h.actions {
		gradient[action] = -byQ / float32(h.actions)
	}
	gradient[td.Action] += byQ
	gradient[h.actions] = byQ
	return loss
}
