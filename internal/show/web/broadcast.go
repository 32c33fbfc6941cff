package web

import (
	"cmp"
	"context"
	"image"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/breakout/breakout/internal/show"
	"github.com/breakout/breakout/render"
)

const (
	picturesPerSecond = 30
	maxBrowsers       = 8
	maxKeys           = 32 // that wait for the next tick
	maxResults        = 10
)

// A broadcast runs the viewer for the browsers that are open.
type broadcast struct {
	viewer *show.Viewer
	title  string
	keys   []keyGroup
	runs   []string // the folders of the agents that come from one
	gone   sync.WaitGroup

	mu       sync.Mutex
	browsers []*browser
	pressed  []string
	picture  *image.RGBA
	news     news
	runNews  *runNews
}

// news is what the page shows beside the picture. A change replaces its slices.
type news struct {
	Results   []string `json:"results"` // of the latest games
	Ended     string   `json:"ended"`   // why, once it has
	PanelLeft int      `json:"panelLeft"`
	Width     int      `json:"width"`
	Height    int      `json:"height"`
}

// A keyGroup is the buttons for one use.
type keyGroup struct {
	Use     string
	Buttons [][2]string // a label, and the key's name
}

func newBroadcast(viewer *show.Viewer) *broadcast {
	b := &broadcast{viewer: viewer, picture: viewer.Picture(nil)}
	b.news = news{Results: []string{}, Width: b.picture.Rect.Dx(), Height: b.picture.Rect.Dy()}
	if len(viewer.Agents) == 1 {
		b.news.PanelLeft = render.PanelLeft
	}
	var names []string
	for _, a := range viewer.Agents {
		names = append(names, a.Name)
		if a.Run != nil && !slices.Contains(b.runs, a.Run.Path) {
			b.runs = append(b.runs, a.Run.Path)
		}
	}
	b.title = strings.Join(names, ", ")
	arrows := map[string]string{"↓": "ArrowDown", "↑": "ArrowUp", "←": "ArrowLeft", "→": "ArrowRight"}
	for _, key := range viewer.Keys() {
		group := keyGroup{Use: key[1]}
		for label := range strings.FieldsSeq(key[0]) {
			group.Buttons = append(group.Buttons, [2]string{label, cmp.Or(arrows[label], label)})
		}
		b.keys = append(b.keys, group)
	}
	report := viewer.Finished
	viewer.Finished = func(game show.Outcome) error { // within a tick, so under the lock
		b.news.Results = append([]string{game.String()}, b.news.Results[:min(len(b.news.Results), maxResults-1)]...)
		return report(game)
	}
	return b
}

func (b *broadcast) run(ctx context.Context) (err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go b.followRuns(ctx)
	ticker := time.NewTicker(time.Second / picturesPerSecond)
	defer ticker.Stop()
	for goesOn := true; goesOn && ctx.Err() == nil; <-ticker.C {
		goesOn, err = b.tick()
	}
	b.change(func() {
		b.news.Ended = "The games have ended. Run `breakout watch --web` again for more."
		if err != nil {
			b.news.Ended = "The games have stopped: " + err.Error()
		}
	})
	// The last picture and the result may take a moment to leave.
	left := make(chan struct{})
	go func() {
		b.gone.Wait()
		close(left)
	}()
	select {
	case <-left:
	case <-time.After(time.Second):
	}
	return err
}

// change makes a change, and tells each browser's writer of it.
func (b *broadcast) change(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	for _, browser := range b.browsers {
		select {
		case browser.wake <- struct{}{}:
		default: // it has been told already
		}
	}
}

// tick plays until the next picture. With nobody to see it, the game waits and leaves the cores to training.
func (b *broadcast) tick() (goesOn bool, err error) {
	goesOn = true
	b.change(func() {
		if len(b.browsers) == 0 {
			return
		}
		held := slices.Clone(b.pressed) // a tap may be over within a tick
		for _, browser := range b.browsers {
			held = append(held, browser.held...)
		}
		for i := 0; i < render.FramesPerSecond/picturesPerSecond && goesOn; i++ {
			goesOn, err = b.viewer.Step(b.pressed, held)
			b.pressed = nil
		}
		if err == nil {
			b.picture = b.viewer.Picture(nil)
		}
	})
	return goesOn, err
}
