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
}

// diagnose returns nil if nothing stands out in the tensors of one network.
func diagnose(tensors []nn.Tensor) error {
	var convolutions, dense []nn.Tensor
	for _, t := range tensors {
		parts := strings.Split(t.Name, ".")
		for _, stranger := range strangers {
			if slices.Contains(parts, stranger.mark) {
				return fmt.Errorf("it is %s, and only a plain DQN can be played; %s", stranger.name, readable)
			}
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
		return fmt.Errorf("it is another network, with no convolutions, such as an MlpPolicy; %s", readable)
	}
	return nil
}

func diagnoseEncoder(convolutions, dense []nn.Tensor) error {
	const cure = "only Nature DQN's convolutions can be played, so train with those, as Stable-Baselines3's CnnPolicy and CleanRL's dqn_atari.py do"
	stackCure := fmt.Sprintf("the emulator gives a stack of %d grey frames, so train on that, as with AtariWrapper and VecFrameStack(env, %[1]d)", nn.History)
	switch channels := convolutions[0].Dims[1]; {
	case channels == 3:
		return fmt.Errorf("it takes one colour frame, or a stack of 3 grey ones; %s", stackCure)
	case channels == 3*nn.History:
		return fmt.Errorf("it takes a stack of %d colour frames; %s", nn.History, stackCure)
	case channels != nn.History:
		return fmt.Errorf("it takes a stack of %s; %s", english.Plural(channels, "frame", ""), stackCure)
	case len(convolutions) != len(nn.Encoder):
		return fmt.Errorf("it has %s, and Nature DQN has %d; %s", english.Plural(len(convolutions), "convolution", ""), len(nn.Encoder), cure)
	}
	for i, want := range nn.Encoder {
		if got := convolutions[i].Dims; got[0] != want.Out || got[2] != want.Kernel || got[3] != want.Kernel {
			return fmt.Errorf("its convolution %d has %d filters of %d×%d, and Nature DQN's has %d of %d×%[6]d; %s", i+1, got[0], got[2], got[3], want.Out, want.Kernel, cure)
		}
	}
	if len(dense) > 0 && !slices.ContainsFunc(dense, func(t nn.Tensor) bool { return t.Dims[1] == nn.Features }) {
		return fmt.Errorf("its first dense layer takes %d features, and frames of %d×%[2]d give %d: it has other frames or other strides, so train it on frames of that size",
			dense[0].Dims[1], env.Side, nn.Features)
	}
	return nil
}
