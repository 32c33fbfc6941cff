package config

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/breakout/breakout/internal/testkit"
)

func fromText(text string) (Config, error) {
	values, err := Parse([]byte(text))
	if err != nil {
		return Config{}, err
	}
	c, err := Build(values)
	return c, cmp.Or(err, c.CheckRewards())
}

const clean = "buffer_size = 400000\nhead = \"linear\"\ngame = \"space_invaders\"\nlearning_rate = 0.0001\n"

func TestLooseFilesGiveTheCleanConfig(t *testing.T) {
	want := Default()
	want.BufferSize, want.Head, want.Game, want.LearningRate = 400_000, "linear", "space_invaders", 1e-4
	for name, text := range map[string]string{
		"clean":        clean,
		"Notepad":      "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"PowerShell":   testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean))(t),
		"Latin-1":      "# r\xe9glages\n" + clean,
		"pasted":       "buffer_size\u00a0= 400_000\nhead = “linear”\ngame = ‘space_invaders’\nlearning_rate = 1E-4",
		"Gym's id":     strings.Replace(clean, "space_invaders", "SpaceInvadersNoFrameskip-v4", 1) + "epsilon_start = 1.000\nseed = 0.0",
		"typed freely": "Buffer-Size = 4e5\nHEAD = 'Linear'\ngame = \"Space Invaders\"\nlearningRate = \" 1e-4 \"\n",
	} {
		if got, err := fromText(text); err != nil || got != want {
			t.Errorf("%s: got %+v and error %v", name, got, err)
		}
	}
}

func TestBadSettingsAreRefusedByName(t *testing.T) {
	for text, words := range map[string][]string{
		"buffer_size = 2.5":                             {"buffer_size", "whole number"},
		"buffer_size = -1":                              {"buffer_size", "at least 2"},
		"buffer_size = 1e30":                            {"buffer_size", "too large"},
		"bufer_size = 3000":                             {"bufer_size", "did you mean buffer_size"},
		"gamma = nan":                                   {"gamma", "not a number"},
		"gamma = '0,99'":                                {"gamma", "decimal point"},
		"sticky = 7":                                    {"sticky", "below 1"},
		"warmup_steps = '2.000'":                        {"warmup_steps", "2 or 2000"},
		"\nbuffer_size = 2.500 # N":                     {"buffer_size", "2.5 or 2500"},
		"learning_starts = 5":                           {"did you mean warmup_steps"},
		"game = 'carnival'":                             {"negative rewards"},
		"seed = true":                                   {"seed", "not a number"},
		"seed = 1\nSEED = 2":                            {"seed", "twice"},
		"[train]\nseed = 1":                             {"train", "[section]"},
		"\nhead = linear":                               {"line 2", `"text"`},
		"game = 'brakeout'":                             {"did you mean breakout"},
		"game = 'pong'":                                 {"negative rewards", "--head linear"},
		"preset = 'best'":                               {"preset", "appendix-f"},
		"return_steps = 5\nbuffer_size = 5":             {"more than return_steps"},
		"format = 2":                                    {"upgrade"},
		"target_period_steps = 2001":                    {"multiple of update_period_steps"},
		"retry_share = 0.5\nretry_frames = 3":           {"retry_frames", "first step"},
		"late_retry_share = 0.5\nlate_retry_frames = 8": {"late_retry_frames", "first step"},
		"late_retry_share = 0.5\nretry_share = 0.5":     {"no steps for games"},
		"temperature_rise_steps = 5":                    {"cannot rise"},
		"sticky = 0.5\nnoise_spread = 1\nemulators = 2": {"noise_spread", "never act"},
		"max_game_frames = 20":                          {"max_game_frames", "first step"},
	} {
		_, err := fromText(text)
		testkit.Refused(t, err, words...)
	}
}

func TestSettingsMustFitInMemory(t *testing.T) {
	c := Default()
	c.BufferSize = 1_000_000
	testkit.Check(t, c.FitsIn(1e9))
	testkit.Refused(t, c.FitsIn(5e8), "buffer_size", "0.50 GB")
}

func TestTheDefaultIsAppendixFsProtocol(t *testing.T) {
	c := Default()
	if c.BufferSize != 2000 || c.Episodes != 200 || c.Episodes*c.EpisodeSteps != 400_000 || c.Epsilon(0) != 1 || c.Epsilon(199) != 0.01 {
		t.Errorf("got %+v", c)
	}
	for episode := 1; episode < c.Episodes; episode++ {
		if ratio := c.Epsilon(episode) / c.Epsilon(episode-1); math.Abs(ratio-math.Pow(0.01, 1.0/199)) > 1e-12 {
			t.Fatalf("ε falls by %v into episode %d", ratio, episode)
		}
	}
}

func TestSchedulesCanEndEarlyOrLow(t *testing.T) {
	c := testkit.Must(fromText("episodes = 11\nepsilon_episodes = 3\nfinal_rate_share = 0.5"))(t)
	got := fmt.Sprintf("%.3f", []float64{c.Epsilon(1), c.Epsilon(2), c.Epsilon(9), c.LearningRateShare(0), c.LearningRateShare(5), c.LearningRateShare(10), Default().LearningRateShare(99)})
	if got != "[0.100 0.010 0.010 1.000 0.750 0.500 1.000]" {
		t.Errorf("got %s", got)
	}
}

func TestNoiseIsSpreadOverTheEmulatorsAroundItsSettings(t *testing.T) {
	for text, want := range map[string]string{
		"emulators = 3\nnoise_spread = 1": "[0.00 0.99 0.00] [0.10 1.00 0.01] [0.20 1.01 0.02] ",
		"emulators = 2":                   "[0.10 1.00 0.01] [0.10 1.00 0.01] ",
		"noise_spread = 1":                "[0.10 1.00 0.01] ",
	} {
		c, got := testkit.Must(fromText("sticky = 0.1\n"+text))(t), ""
		for emulator := range c.Emulators {
			got += fmt.Sprintf("%.2f ", []float64{c.StickyOf(emulator), c.EpsilonOf(emulator, 0), c.EpsilonOf(emulator, c.Episodes)})
		}
		if got != want {
			t.Errorf("%q gives %s", text, got)
		}
	}
}

func TestWeightDecayEndsWithItsSpan(t *testing.T) {
	c := testkit.Must(fromText("episodes = 10\ndecay_span = 0.4"))(t)
	got := fmt.Sprint(c.DecayShare(0), c.DecayShare(1), c.DecayShare(4), c.DecayShare(9), Default().DecayShare(99))
	if got != "1 0.75 0 0 1" {
		t.Errorf("got %s", got)
	}
}

func FuzzAnAcceptedConfigSurvivesItsOwnFile(f *testing.F) {
	f.Add(clean)
	for _, preset := range Presets() {
		f.Add("preset = '" + preset + "'")
	}
	f.Add(string(Default().TOML()))
	f.Fuzz(func(t *testing.T, text string) {
		if c, err := fromText(text); err == nil {
			if again, err := fromText(string(c.TOML())); err != nil || again != c {
				t.Errorf("%+v came back as %+v, with error %v", c, again, err)
			}
		}
	})
}

func TestOnlyAPresetsValueGivesWayToASettingThatRulesItOut(t *testing.T) {
	const text = "preset = 'strong'\npriority_exponent = 0.5\nepisode_steps = 0\nhead = 'paper'\nretry_share = 0\n"
	if c, err := fromText(text); err != nil || c.ChainLength != 1 || c.Emulators != 1 || c.LifePenalty != 0 || c.LateRetryShare != 0 {
		t.Errorf("got %+v and error %v", c, err)
	}
	for key, askedFor := range map[string]string{"chain_length": "Chain-Length = 2", "emulators": "emulators = 2", "life_penalty": "life_penalty = 1"} {
		_, err := fromText(text + askedFor)
		testkit.Refused(t, err, key)
	}
	if c, err := fromText(text + "late_retry_share = 0.2"); err != nil || c.LateRetryShare != 0.2 {
		t.Errorf("late retries that were asked for have a share of %v, with error %v", c.LateRetryShare, err)
	}
}

func TestARunGoesOnWhereItsSchedulesStoodUnlessTheUserSaysOtherwise(t *testing.T) {
	strong := testkit.Must(Build(Values{PresetKey: "strong", "learning_rate": "2.5e-4", "decay_span": "0.4"}))(t)
	onward := testkit.Must(BuildOnward(strong.Onward(strong.Episodes), Values{"gamma": "0.5"}))(t)
	if onward.Epsilon(0) != strong.EpsilonEnd || math.Abs(onward.LearningRate-2.5e-5) > 1e-12 || onward.LearningRateShare(100) != 1 || onward.WeightDecay != 0 ||
		onward.RetryShare != strong.RetryShare || onward.Gamma != 0.5 || onward.WarmupSteps != 50_000 {
		t.Errorf("got %+v", onward)
	}
	if short := testkit.Must(BuildOnward(onward, Values{"episodes": "1"}))(t); short.WarmupSteps != 2500 {
		t.Errorf("a run of 10,000 steps starts to learn at %d", short.WarmupSteps)
	}
	if named := testkit.Must(BuildOnward(onward, Values{PresetKey: "appendix-f"}))(t); named != Default() {
		t.Errorf("the preset gave %+v", named)
	}
}
