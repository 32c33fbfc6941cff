package nn

// The maps in this file change how much one part of a layer's input counts. Each is symmetric,
// so it can be applied to the layer's weights, to their gradient and to their movement alike.

// StressMotion makes the first convolution answer gain times as strongly to what differs between
// the frames of a state. Its answer to a still picture stays the same.
func (s Shape) StressMotion(weights []float32, gain float32) {
	ScaleMotion(s.Tensors()[0].Of(weights), Encoder[0].Kernel*Encoder[0].Kernel, gain)
}

// ScaleMotion multiplies by gain how far each value lies from its mean over the frames. The values
// come in groups of History runs, one run of runLength for each frame.
func ScaleMotion(values []float32, runLength int, gain float32) {
	for group := values; len(group) > 0; group = group[History*runLength:] {
		scaleDeviations(group[:History*runLength], History, gain)
	}
}

// StressActions multiplies by gain how far each action's branch of the head lies from the mean of all the branches.
func (s Shape) StressActions(weights []float32, gain float32) {
	scaleDeviations(s.Tensors()[EncoderTensors].Of(weights), s.Branches(), gain)
}

// scaleDeviations cuts values into equal runs, and multiplies by gain how far each lies from their mean.
func scaleDeviations(values []float32, runs int, gain float32) {
	runLength := len(values) / runs
	for i := range runLength {
		var mean float32
		for run := range runs {
			mean += values[run*runLength+i] / float32(runs)
		}
		for run := range runs {
			value := &values[run*runLength+i]
			*value += float32((gain - 1) * (*value - mean)) // the conversion keeps Arm from fusing the two steps
		}
	}
}
