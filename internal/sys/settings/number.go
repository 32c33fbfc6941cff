package settings

import (
	"fmt"
	"math/big"
	"regexp"
	"strings"
)

var decimal = regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?$`)

func number(text string) (*big.Rat, error) {
	plain := strings.ReplaceAll(strings.TrimSpace(text), "_", "")
	if len(plain) <= 64 && decimal.MatchString(plain) {
		if exact, ok := new(big.Rat).SetString(plain); ok {
			return exact, nil
		}
	}
	if strings.Contains(text, ",") {
		return nil, fmt.Errorf("%.64q is not a number: write it with a decimal point and no commas", text)
	}
	return nil, fmt.Errorf("%.64q is not a number", text)
}

var twoReadings = regexp.MustCompile(`^\s*\+?[1-9]\d{0,2}\.\d{3}\s*$`)

// HasTwoReadings reports whether a number's point may also be one that groups thousands.
func HasTwoReadings(text string) bool { return twoReadings.MatchString(text) }

// Count reads a whole number, which may be written like 4e5 or 400_000.
func Count(text string) (int, error) {
	exact, err := number(text)
	switch {
	case HasTwoReadings(text):
		whole, thousandths, _ := strings.Cut(strings.TrimSpace(text), ".")
		return 0, fmt.Errorf("%s may be %s or %s%s: write it without the point", text, strings.TrimSuffix(strings.TrimRight(whole+"."+thousandths, "0"), "."), whole, thousandths)
	case err != nil:
		return 0, err
	case !exact.IsInt():
		return 0, fmt.Errorf("%s is not a whole number", text)
	case !exact.Num().IsInt64():
		return 0, fmt.Errorf("%s is too large", text)
	}
	return int(exact.Num().Int64()), nil
}
