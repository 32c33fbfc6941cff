// Package errkind lets an error match a sentinel under errors.Is, without the sentinel's words in its message.
package errkind

import "fmt"

type marked struct {
	error
	kind error
}

func (m marked) Unwrap() []error { return []error{m.kind, m.error} }

// Mark gives an error a kind. It leaves nil as it is.
func Mark(kind, err error) error {
	if err == nil {
		return nil
	}
	return marked{err, kind}
}

// Errorf is fmt.Errorf for an error of a kind.
func Errorf(kind error, format string, args ...any) error {
	return Mark(kind, fmt.Errorf(format, args...))
}
