package modelfile

// This file says in words how a network differs from one that can be played.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/internal/nn"
)

// strangers are the networks that people may bring and we cannot play, by a part of a tensor's name.
var strangers = []struct{ mark, name string }{
	{"action_net", "an actor-critic policy, as PPO and A2C train"},
	{"critic", "an actor-critic policy, as PPO and SAC train"},
	{"actor", "an actor-critic policy, as PPO and SAC train"},
	{"quantile_net", "a QR-DQN"},
	{"atoms", "a C51 network"},
	{"support", "a Rainbow network"},
	{"weight_sigma", "a network with noisy layers, as Rainbow has"},
	{"running_mean", "a network with batch normalisation"},
}

func diagnoseName(tensor string) error {
	parts := strings.Split(tensor, ".")
	for _, stranger := range strangers {
		if slices.Contains(parts, stranger.mark) {
			return fmt.Errorf("it is %s, and only a plain or duelling DQN is built in", stranger.name)
		}
	}
	return nil
}

// diagnose returns nil if nothing stands out in the tensors of one network.
func diagnose(tensors []nn.Tensor) error {
	var convolutions, dense []nn.Tensor
	for _, t := range tensors {
		if err := diagnoseName(t.Name); err != nil {
			return err
		}
		switch {
		case looksLikeTarget(t.Name):
		case len(t.Dims) == 4:
			convolutions = append(convolutions, t)
		case len(t.Dims) == 2:
			dense = append(dense, t)
		}
	}
	switch {
	case len(convolutions) > 0:
		return diagnoseEncoder(convolutions, dense)
	case len(dense) > 0:
		return fmt.Errorf("it is another network, with no convolutions, such as an MlpPolicy")
	}
	return nil
}

func diagnoseEncoder(convolutions, dense []nn.Tensor) error {
	inputs := slices.MinFunc(convolutions, func(a, b nn.Tensor) int { return a.Dims[1] - b.Dims[1] }).Dims[1] // the file may be sorted by name
	switch stack := fmt.Sprintf("and only a stack of %d grey frames is built in", nn.History); {
	case inputs == 3:
		return fmt.Errorf("it takes one colour frame, or a stack of 3 grey ones, %s", stack)
	case inputs == 3*nn.History:
		return fmt.Errorf("it takes a stack of %d colour frames, %s", nn.History, stack)
	case inputs != nn.History:
		return fmt.Errorf("it takes a stack of %s, %s", english.Plural(inputs, "frame", ""), stack)
	case len(convolutions) != len(nn.Encoder):
		return fmt.Errorf("it has %s, and only Nature DQN's %d are built in", english.Plural(len(convolutions), "convolution", ""), len(nn.Encoder))
	}
	for i, want := range nn.Encoder {
		if got := convolutions[i].Dims; !slices.ContainsFunc(convolutions, func(t nn.Tensor) bool { return isConvolution(t, want) }) {
			return fmt.Errorf("its convolution %d has %d filters of %d×%d, and Nature DQN's, which is built in, has %d of %d×%[6]d", i+1, got[0], got[2], got[3], want.Out, want.Kernel)
		}
	}
	if len(dense) > 0 && !slices.ContainsFunc(dense, func(t nn.Tensor) bool { return t.Dims[1] == nn.Features }) {
		return fmt.Errorf("its first dense layer takes %d features, and frames of %d×%[2]d give %d: it has other frames or other strides", dense[0].Dims[1], env.Side, nn.Features)
	}
	return nil
}
