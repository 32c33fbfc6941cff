package nn

// StressMotion makes the first convolution answer gain times as strongly to what differs between
// the frames of a state. Its answer to a still picture stays the same.
func (s Shape) StressMotion(weights []float32, gain float32) {
	ScaleMotion(s.Tensors()[0].Of(weights), Encoder[0].Kernel*Encoder[0].Kernel, gain)
}

// ScaleMotion multiplies by gain how far each value lies from its mean over the frames. The values
// come in groups of History runs, one run of runLength for each frame.
func ScaleMotion(values []float32, runLength int, gain float32) {
	for group := values; len(group) > 0; group = group[History*runLength:] {
		for i := range runLength {
			var still float32
			for frame := range History {
				still += group[frame*runLength+i] / float32(History)
			}
			for frame := range History {
				value := &group[frame*runLength+i]
				*value += float32((gain - 1) * (*value - still)) // the conversion keeps Arm from fusing the two steps
			}
		}
	}
}
