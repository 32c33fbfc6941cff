package config

import (
	"slices"
	"strings"
)

// Keys lists the settings' keys, in the order of a config file.
func Keys() (keys []string) {
	for _, f := range new(Config).Fields() {
		keys = append(keys, f.Key)
	}
	return keys
}

// Compare orders configs by their first setting that differs.
func (c Config) Compare(other Config) int {
	others := other.Fields()
	for i, f := range c.Fields() {
		if order := f.Compare(others[i]); order != 0 {
			return order
		}
	}
	return 0
}

// With returns c with some settings taken from another config.
func (c Config) With(other Config, keys []string) Config {
	others := other.Fields()
	for i, f := range c.Fields() {
		if slices.Contains(keys, f.Key) {
			f.Copy(others[i])
		}
	}
	return c
}

// Varied lists the keys on which the configs do not all agree.
func Varied(configs []Config) []string {
	varies := map[string]bool{}
	for i := 1; i < len(configs); i++ {
		before := configs[i-1].Fields()
		for j, f := range configs[i].Fields() {
			varies[f.Key] = varies[f.Key] || f.Compare(before[j]) != 0
		}
	}
	return slices.DeleteFunc(Keys(), func(key string) bool { return !varies[key] })
}

// Differences lists, for each config, key=value for the settings that are Varied.
func Differences(configs []Config) [][]string {
	varied := Varied(configs)
	all := make([][]string, len(configs))
	for i, c := range configs {
		values := c.Values()
		for _, key := range varied {
			all[i] = append(all[i], key+"="+values[key])
		}
	}
	return all
}

// Describe words one config's Differences.
func Describe(differences []string) string {
	return strings.ReplaceAll(strings.Join(differences, ", "), "=", " = ")
}
