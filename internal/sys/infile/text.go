package infile

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes what a byte order mark announces, and ends every line with a plain newline. Other
// bytes stay as they are, so a user's notes survive being written back.
func Text(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // it replaces what it cannot read
	return lineEnds.Replace(string(text))
}
