package ale

import (
	"errors"
	"strings"
	"testing"
)

func TestAnOldCPlusPlusLibraryIsNamedWithItsCure(t *testing.T) {
	loader := errors.New("/lib64/libstdc++.so.6: version `GLIBCXX_3.4.26' not found (required by libale.so)")
	if cure := loadCure(loader); !strings.Contains(cure, "libstdcxx") || strings.Contains(loadCure(errors.New("invalid ELF header")), "libstdcxx") {
		t.Errorf("got %q", cure)
	}
}
