package infile

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// Text decodes UTF-8, or UTF-16 with a byte order mark, and ends every line with a plain newline.
func Text(data []byte) string {
	// This decoder replaces what it cannot read, so it does not fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return lineEnds.Replace(strings.ToValidUTF8(string(text), "\ufffd"))
}
