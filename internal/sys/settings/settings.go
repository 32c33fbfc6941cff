// Package settings reads and checks the fields of a struct by key. A field's tags give its key
// (`key`), its meaning (`help`), and its bounds (`min`, `above`, `max`, `below`) or choices (`oneof`).
package settings

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// A Field is one setting of one struct.
type Field struct {
	Key, Help string
	Choices   []string
	tag       reflect.StructTag
	value     reflect.Value
}

// Choices are the values of settings whose list another package keeps, by key.
type Choices map[string][]string

// Fields lists the settings of the struct that pointer points to, embedded structs included.
func Fields(pointer any, listed Choices) []Field {
	var fields []Field
	whole := reflect.ValueOf(pointer).Elem()
	for _, f := range reflect.VisibleFields(whole.Type()) {
		if key := f.Tag.Get("key"); key != "" {
			choices := append(strings.Fields(f.Tag.Get("oneof")), listed[key]...)
			fields = append(fields, Field{key, f.Tag.Get("help"), choices, f.Tag, whole.FieldByIndex(f.Index)})
		}
	}
	return fields
}

// Find returns the field that key spells.
func Find(fields []Field, key string) (Field, error) {
	keys := make([]string, len(fields))
	for i, f := range fields {
		keys[i] = f.Key
	}
	key, err := Choose("key", key, keys)
	if err != nil {
		return Field{}, err
	}
	return fields[slices.Index(keys, key)], nil
}

// IsText reports whether the field holds a name and not a number.
func (f Field) IsText() bool { return f.value.Kind() == reflect.String }

// String gives the value in the form that Set reads back exactly.
func (f Field) String() string {
	if f.value.CanFloat() {
		return strconv.FormatFloat(f.value.Float(), 'g', -1, 64)
	}
	return fmt.Sprint(f.value.Interface())
}

// Compare orders the values of one setting in two structs.
func (f Field) Compare(other Field) int {
	switch {
	case f.value.CanInt():
		return cmp.Compare(f.value.Int(), other.value.Int())
	case f.value.CanFloat():
		return cmp.Compare(f.value.Float(), other.value.Float())
	}
	return cmp.Compare(f.value.String(), other.value.String())
}

// Copy takes the value of the same setting in another struct.
func (f Field) Copy(other Field) { f.value.Set(other.value) }

// Set reads text into the field and checks it.
func (f Field) Set(text string) error {
	switch {
	case f.value.CanInt():
		n, err := Count(text)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Key, err)
		}
		f.value.SetInt(int64(n))
	case f.value.CanFloat():
		exact, err := number(text)
		if err != nil {
			return fmt.Errorf("%s: %w", f.Key, err)
		}
		x, _ := exact.Float64()
		f.value.SetFloat(x)
	case len(f.Choices) > 0:
		choice, err := Choose(f.Key, text, f.Choices)
		if err != nil {
			return err
		}
		f.value.SetString(choice)
	default:
		f.value.SetString(strings.TrimSpace(text))
	}
	return f.check()
}

var bounds = []struct {
	tag, words string
	holds      func(x, bound float64) bool
}{
	{"min", "at least", func(x, bound float64) bool { return x >= bound }},
	{"above", "above", func(x, bound float64) bool { return x > bound }},
	{"max", "at most", func(x, bound float64) bool { return x <= bound }},
	{"below", "below", func(x, bound float64) bool { return x < bound }},
}

// Allowed describes the values that the field accepts.
func (f Field) Allowed() string {
	var parts []string
	for _, b := range bounds {
		if bound, ok := f.tag.Lookup(b.tag); ok {
			parts = append(parts, b.words+" "+bound)
		}
	}
	return strings.Join(f.Choices, " or ") + strings.Join(parts, " and ")
}

func (f Field) check() error {
	ok := len(f.Choices) == 0 || slices.Contains(f.Choices, f.String())
	for _, b := range bounds {
		if bound, err := strconv.ParseFloat(f.tag.Get(b.tag), 64); err == nil {
			ok = ok && b.holds(f.value.Convert(reflect.TypeFor[float64]()).Float(), bound)
		}
	}
	if !ok {
		return fmt.Errorf("%s is %s: it must be %s", f.Key, f, f.Allowed())
	}
	return nil
}

// Check returns an error for the first field that is out of range.
func Check(fields []Field) error {
	for _, f := range fields {
		if err := f.check(); err != nil {
			return err
		}
	}
	return nil
}
