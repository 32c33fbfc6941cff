package settings

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

var spellings = strings.NewReplacer("dueling", "duelling", "optimiser", "optimizer")

// Fold reduces a name to its letters and digits, so that case, separators and the side of the
// Atlantic do not matter.
func Fold(name string) string {
	return spellings.Replace(strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_ \t\u00a0\u200b\ufeff'’‑–", r) {
			return -1
		}
		return r
	}, strings.ToLower(name)))
}

// Choose returns the choice that name spells. Its error calls the name a `what`, and lists the
// choices if they are few, or else names those that are close.
func Choose(what, name string, choices []string) (string, error) {
	for _, choice := range choices {
		if Fold(choice) == Fold(name) {
			return choice, nil
		}
	}
	const few = 6
	if len(choices) <= few {
		return "", fmt.Errorf("unknown %s %.64q: use one of %s", what, name, strings.Join(choices, ", "))
	}
	if near := Near(name, choices); len(near) > 0 {
		return "", fmt.Errorf("unknown %s %.64q: did you mean %s?", what, name, strings.Join(near, " or "))
	}
	return "", fmt.Errorf("unknown %s %.64q", what, name)
}

// Near lists the choices that name may be a slip for, or else those that it is a part of.
func Near(name string, choices []string) (near []string) {
	if slip, ok := Slip(name, choices); ok {
		return []string{slip}
	}
	const shortestPart, mostNamed = 4, 4
	for _, isPart := range []func(string, string) bool{strings.HasPrefix, strings.Contains} {
		near = slices.DeleteFunc(slices.Clone(choices), func(choice string) bool {
			return len(Fold(name)) < shortestPart || !isPart(Fold(choice), Fold(name))
		})
		if len(near) > 0 {
			break
		}
	}
	return near[:min(len(near), mostNamed)]
}

// Slip returns the nearest choice, if it is at most one letter in four from name, and never over three.
func Slip(name string, choices []string) (nearest string, ok bool) {
	folded := Fold(name)
	folded = folded[:min(len(folded), 64)]
	least := math.MaxInt
	for _, choice := range choices {
		distance := levenshtein.ComputeDistance(folded, Fold(choice))
		if distance == 2 && swapped(folded, Fold(choice)) {
			distance = 1
		}
		if distance < least {
			nearest, least = choice, distance
		}
	}
	return nearest, least <= min(len(folded)/4, 3)
}

// swapped reports whether two neighbouring letters changed places.
func swapped(a, b string) bool {
	for i := 0; i+1 < len(a) && len(a) == len(b); i++ {
		if a[:i]+a[i+1:i+2]+a[i:i+1]+a[i+2:] == b {
			return true
		}
	}
	return false
}
