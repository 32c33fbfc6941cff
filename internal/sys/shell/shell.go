// Package shell writes commands that can be pasted into a POSIX shell.
package shell

import "al.essio.dev/pkg/shellescape"

// Command joins the words, and quotes those that need it.
func Command(words ...string) string { return shellescape.QuoteCommand(words) }
