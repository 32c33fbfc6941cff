package lineup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/breakout/breakout/env"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/modelfile"
	"github.com/breakout/breakout/internal/sys/infile"
)

// RL Zoo keeps a run's arguments and hyperparameters in a folder that is named after the environment.
// On the Hugging Face Hub they lie beside the model.
const (
	zooArgumentsFile       = "args.yml"
	zooHyperparametersFile = "config.yml"
)

var zooCheckpoint = regexp.MustCompile(`^(best_model|rl_model_\d+_steps)$`)

// readZooHints reads the arguments of the RL Zoo run that saved a model, if there is one.
func readZooHints(model string) (h hints, found bool, err error) {
	if filepath.Base(model) == modelfile.PolicyFile {
		model = filepath.Dir(model)
	}
	dir, name := filepath.Dir(model), strings.TrimSuffix(filepath.Base(model), ".zip")
	places := []string{dir}
	entries, _ := os.ReadDir(dir) // what cannot be listed tells nothing
	for _, entry := range entries {
		if entry.IsDir() && gymID.MatchString(entry.Name()) && (entry.Name() == name || zooCheckpoint.MatchString(name)) {
			places = append(places, filepath.Join(dir, entry.Name()))
		}
	}
	if !gymID.MatchString(name) && !zooCheckpoint.MatchString(name) {
		return h, false, nil
	}
	for _, place := range places {
		arguments, argumentsErr := readZooFile(filepath.Join(place, zooArgumentsFile))
		hyperparameters, hyperparametersErr := readZooFile(filepath.Join(place, zooHyperparametersFile))
		id, _ := arguments["env"].(string)
		if argumentsErr == nil && (id == "" || !zooCheckpoint.MatchString(name) && !strings.HasSuffix(name, strings.ReplaceAll(id, "/", "-"))) {
			continue // they are another model's
		}
		if err := errors.Join(argumentsErr, hyperparametersErr); err != nil {
			return h, false, err
		}
		h, found = zooHints(id, arguments, hyperparameters)
		h.source = filepath.Join(place, zooArgumentsFile)
		return h, found, nil
	}
	return h, false, nil
}

func zooHints(id string, arguments, hyperparameters map[string]any) (hints, bool) {
	wrapperSkip := env.FramesPerStep
	wrappers, _ := hyperparameters["env_wrapper"].([]any)
	for _, wrapper := range wrappers {
		withOptions, _ := wrapper.(map[string]any)
		for _, options := range withOptions {
			wrapperSkip = skipIn(options, "frame_skip", wrapperSkip)
		}
	}
	envSkip := skipIn(arguments["env_kwargs"], "frameskip", skipIn(hyperparameters["env_kwargs"], "frameskip", 0))
	return gymHints(id, envSkip, wrapperSkip)
}

func skipIn(options any, key string, otherwise int) int {
	byKey, _ := options.(map[string]any)
	if frames, ok := byKey[key].(int); ok && frames >= 1 && frames <= eval.MaxFrameSkip {
		return frames
	}
	return otherwise
}

// readZooFile reads a Python OrderedDict, which YAML holds as a list of pairs within a list. A missing file is empty.
func readZooFile(path string) (map[string]any, error) {
	const maxBytes = 1 << 20
	data, err := infile.Read(path, "file of RL Zoo's settings", maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	values, err := parseZooFile(data)
	if err != nil {
		return nil, fmt.Errorf("%s is not as RL Zoo writes it (%w): copy it again, or move the model out of that folder", path, err)
	}
	return values, nil
}

func parseZooFile(data []byte) (map[string]any, error) {
	var document any
	if err := yaml.Unmarshal(data, &document); err != nil {
		return nil, err
	}
	if plain, ok := document.(map[string]any); ok {
		return plain, nil
	}
	values := map[string]any{}
	lists, _ := document.([]any)
	for _, list := range lists {
		pairs, _ := list.([]any)
		for _, item := range pairs {
			if pair, _ := item.([]any); len(pair) == 2 {
				values[fmt.Sprint(pair[0])] = pair[1]
			}
		}
	}
	return values, nil
}
