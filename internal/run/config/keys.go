package config

import (
	"fmt"

	"github.com/breakout/breakout/internal/sys/settings"
)

// foreignKeys gives our key for what Stable-Baselines3, its Zoo and CleanRL call a setting. They are
// hints and not synonyms, since the units often differ.
var foreignKeys = map[string]string{
	"lr": "learning_rate", "env": "game", "env_id": "game", "env_name": "game", "task": "game", "discount": "gamma",
	"learning_starts": "warmup_steps", "train_freq": "update_period_steps", "train_frequency": "update_period_steps",
	"gradient_steps": "updates_per_period", "target_update_interval": "target_period_steps", "target_network_frequency": "target_period_steps",
	"exploration_initial_eps": "epsilon_start", "start_e": "epsilon_start", "exploration_final_eps": "epsilon_end", "end_e": "epsilon_end",
	"exploration_fraction": "epsilon_episodes", "total_timesteps": "episodes", "n_timesteps": "episodes", "n_steps": "return_steps",
	"eval_freq": "eval_period_episodes", "eval_episodes": "eval_games", "repeat_action_probability": "sticky", "noop_max": "max_noop_frames",
}

// ForeignKey returns our key for another library's name of a setting.
func ForeignKey(spelt string) (key string, known bool) {
	for foreign, key := range foreignKeys {
		if settings.Fold(foreign) == settings.Fold(spelt) {
			return key, true
		}
	}
	return "", false
}

// Key returns the proper spelling of a key.
func Key(spelt string) (string, error) {
	if key, known := ForeignKey(spelt); known {
		return "", fmt.Errorf("unknown key %.64q: did you mean %s?", spelt, key)
	}
	return settings.Choose("key", spelt, append(Keys(), PresetKey))
}
