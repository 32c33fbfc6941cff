package scoring

import (
	"bytes"
	"io"
	"reflect"
	"testing"

	"github.com/breakout/breakout/agent"
	"github.com/breakout/breakout/eval"
	"github.com/breakout/breakout/internal/testkit"
)

func untrained(t *testing.T, game string) *agent.Model {
	a := testkit.Must(agent.New(game, 4, agent.DefaultSettings(), 1))(t)
	defer a.Close()
	return a.Model()
}

func TestResultsAndTracesDependOnTheSeedAndNotOnThreads(t *testing.T) {
	m := Match{Model: untrained(t, "breakout"), Progress: io.Discard,
		Protocol: testkit.Must(eval.Named("sticky"))(t)}
	m.Protocol.Games = 4
	run := func(threads, seed int) []any {
		var trace bytes.Buffer
		m.Threads, m.Protocol.Seed, m.Trace = threads, seed, &trace
		return []any{testkit.Must(m.Run(t.Context()))(t), trace.String()}
	}
	if one := run(1, 0); !reflect.DeepEqual(one, run(3, 0)) || one[1] == run(3, 1)[1] {
		t.Error("threads changed the games, or the seed did not")
	}
}

func TestAModelOfAnotherGameIsRefused(t *testing.T) {
	protocol := testkit.Must(eval.Named("paper"))(t)
	_, err := Match{Model: untrained(t, "breakout"), Game: "pong", Protocol: protocol}.Run(t.Context())
	testkit.Refused(t, err, "trained on breakout, not on pong")
	_, err = Match{Model: untrained(t, "pong"), Protocol: protocol, Threads: 1}.Run(t.Context())
	testkit.Refused(t, err, "4 actions", "another game")
}
