package cli_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/breakout/breakout/internal/testkit"
)

func TestAnotherModuleRunsTheExamples(t *testing.T) {
	const module = "github.com/breakout/breakout"
	root, dir := testkit.Must(filepath.Abs("../.."))(t), t.TempDir()
	// Our own requirements, so that nothing has to be fetched.
	requirements := strings.Replace(string(testkit.Read(t, root, "go.mod")), module, "example.com/user", 1)
	for name, text := range map[string]string{
		"go.mod":        requirements + "require " + module + " v0.0.0\nreplace " + module + ` => "` + root + "\"\n",
		"go.sum":        string(testkit.Read(t, root, "go.sum")),
		"own_test.go":   strings.NewReplacer("package eval_test", "package user", "Example()", "Example_own()").Replace(string(testkit.Read(t, root, "eval/example_test.go"))),
		"agent_test.go": strings.Replace(string(testkit.Read(t, root, "agent/pretrained/example_test.go")), "package pretrained_test", "package user", 1),
	} {
		testkit.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	test := exec.CommandContext(t.Context(), "go", "test", "-v", "-vet=off", ".")
	test.Dir = dir
	if said, err := test.CombinedOutput(); err != nil || strings.Count(string(said), "--- PASS: Example") != 2 {
		t.Errorf("%v\n%s", err, said)
	}
}

func TestTrainingDrawsNothingAndTheEvaluatorNeedsNoAgent(t *testing.T) {
	for packages, unwanted := range map[string][]string{"../run/...": {"gonum.org/v1/plot"}, "../../eval": {"breakout/agent", "gorgonia"}} {
		imports := string(testkit.Must(exec.Command("go", "list", "-deps", packages).Output())(t))
		for _, name := range unwanted {
			if strings.Contains(imports, name) {
				t.Errorf("%s depends on %s", packages, name)
			}
		}
	}
}
