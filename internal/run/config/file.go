package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/breakout/breakout/internal/sys/infile"
	"github.com/breakout/breakout/internal/sys/settings"
)

const (
	// MaxFileBytes is the largest config or sweep file.
	MaxFileBytes = 64 << 10

	formatKey     = "format"
	formatVersion = "1"
)

// TOML is the complete config as a file.
func (c Config) TOML() []byte {
	text := fmt.Appendf(nil, "%s = %s\n", formatKey, formatVersion)
	for _, f := range c.Fields() {
		value := f.String()
		if f.IsText() {
			value = strconv.Quote(value)
		}
		text = fmt.Appendf(text, "%s = %s\n", f.Key, value)
	}
	return text
}

// ReadFile returns the values in a config file.
func ReadFile(path string) (Values, error) {
	data, err := infile.Read(path, "config", MaxFileBytes)
	if err != nil {
		return nil, err
	}
	values, err := Parse(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return values, nil
}

// Parse returns the values in a config file's contents.
func Parse(data []byte) (Values, error) {
	table, err := ParseTable(data)
	if err != nil {
		return nil, err
	}
	return FromTable(table)
}

// ParseTable reads TOML as editors save it, and checks and removes its format key.
func ParseTable(data []byte) (map[string]any, error) {
	text := strings.ToValidUTF8(infile.Text(data), "?") // TOML allows nothing else, even in a comment
	// Word processors and web pages put these in place of plain quotes and spaces.
	text = strings.NewReplacer("“", `"`, "”", `"`, "‘", "'", "’", "'", "\u00a0", " ").Replace(text)
	table := map[string]any{}
	if err := toml.Unmarshal(quoteDoubtfulNumbers([]byte(text)), &table); err != nil {
		const cure = `write each line as key = 0.5 or key = "text"`
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			lines := strings.Split(text, "\n")
			return nil, fmt.Errorf("line %d, %.80q: %w; %s", line, lines[max(0, min(line, len(lines))-1)], err, cure)
		}
		return nil, fmt.Errorf("%w; %s", err, cure)
	}
	for key, value := range table {
		if settings.Fold(key) != formatKey {
			continue
		}
		if fmt.Sprint(value) != formatVersion {
			return nil, fmt.Errorf("its format is %v, and this build reads %s: upgrade breakout", value, formatVersion)
		}
		delete(table, key)
	}
	return table, nil
}

// quoteDoubtfulNumbers keeps a number such as 2.000 as text, so that a count can be refused for it.
// TOML would make it 2.
func quoteDoubtfulNumbers(text []byte) (quoted []byte) {
	copied := 0
	var visit func(node *unstable.Node)
	visit = func(node *unstable.Node) {
		if node.Kind == unstable.Float && settings.HasTwoReadings(string(node.Data)) {
			quoted = append(quoted, text[copied:node.Raw.Offset]...)
			quoted = strconv.AppendQuote(quoted, string(node.Data))
			copied = int(node.Raw.Offset + node.Raw.Length)
		}
		for children := node.Children(); children.Next(); {
			visit(children.Node())
		}
	}
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); { // Unmarshal reports an error
		visit(parser.Expression())
	}
	return append(quoted, text[copied:]...)
}

// FromTable checks the keys and the single values of a TOML table.
func FromTable(table map[string]any) (Values, error) {
	values := Values{}
	scratch := Default()
	for _, spelt := range slices.Sorted(maps.Keys(table)) {
		switch table[spelt].(type) {
		case map[string]any, []any:
			return nil, fmt.Errorf("%.64s is a table or a list: give each key one value, with no [section] above it", spelt)
		}
		key, err := Key(spelt)
		if err != nil {
			return nil, err
		}
		if _, twice := values[key]; twice {
			return nil, fmt.Errorf("%s is set twice: remove one", key)
		}
		values[key] = fmt.Sprint(table[spelt])
		if field, err := settings.Find(scratch.Fields(), key); err == nil {
			if err := field.Set(values[key]); err != nil {
				return nil, err
			}
		}
	}
	return values, nil
}
