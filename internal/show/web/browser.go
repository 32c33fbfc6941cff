package web

import (
	"bytes"
	"context"
	"encoding/binary"
	"image"
	"image/png"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/breakout/breakout/render"
)

// maxUnseen is how many pictures may be on their way to a browser. That keeps the full rate over a
// round trip of a third of a second, and bounds the delay on a line that is too slow.
const maxUnseen = 10

// A browser is one open page. The broadcast's lock guards held and unseen.
type browser struct {
	socket *websocket.Conn
	wake   chan struct{}
	held   []string
	unseen int

	// What it has been sent.
	shown   *image.RGBA
	news    news
	runNews *runNews

	encoder png.Encoder
	buffer  *png.EncoderBuffer
	encoded bytes.Buffer
}

// Get and Put make the browser its encoder's pool.
func (br *browser) Get() *png.EncoderBuffer       { return br.buffer }
func (br *browser) Put(buffer *png.EncoderBuffer) { br.buffer = buffer }

// input is a message from the page.
type input struct {
	Seen    bool // it has drawn another picture
	Pressed string
	Held    []string // all that are down, if that has changed
}

func (b *broadcast) serveBrowser(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, &websocket.AcceptOptions{CompressionMode: websocket.CompressionNoContextTakeover})
	if err != nil {
		return // Accept has answered
	}
	defer func() { _ = socket.CloseNow() }()
	br := &browser{socket: socket, wake: make(chan struct{}, 1)}
	br.encoder = png.Encoder{BufferPool: br}
	if !b.admit(br) {
		_ = socket.Close(websocket.StatusTryAgainLater, "Too many pages are open: close another one.")
		return
	}
	defer b.gone.Done()
	defer b.change(func() { b.browsers = slices.DeleteFunc(b.browsers, func(other *browser) bool { return other == br }) })

	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	go func() {
		defer cancel()
		b.listen(ctx, br)
	}()
	for br.news.Ended == "" {
		select {
		case <-ctx.Done():
			return
		case <-br.wake:
		}
		if b.update(ctx, br) != nil {
			return
		}
	}
	_ = socket.Close(websocket.StatusNormalClosure, "")
}

func (b *broadcast) admit(br *browser) (admitted bool) {
	b.change(func() {
		if admitted = len(b.browsers) < maxBrowsers && b.news.Ended == ""; admitted {
			br.shown = image.NewRGBA(b.picture.Rect)
			b.browsers = append(b.browsers, br)
			b.gone.Add(1)
		}
	})
	return admitted
}

// listen takes a page's messages until it goes. A page speaks every few seconds, so silence means a dead tunnel.
func (b *broadcast) listen(ctx context.Context, br *browser) {
	const longestSilence = 90 * time.Second // a hidden tab's timers run once a minute
	br.socket.SetReadLimit(1 << 10)
	for {
		var in input
		ctx, cancel := context.WithTimeout(ctx, longestSilence)
		err := wsjson.Read(ctx, br.socket, &in)
		cancel()
		if err != nil {
			return
		}
		b.mu.Lock()
		if in.Seen {
			br.unseen = max(br.unseen-1, 0)
		}
		if in.Pressed != "" && len(b.pressed) < maxKeys {
			b.pressed = append(b.pressed, in.Pressed)
		}
		if in.Held != nil {
			br.held = in.Held
		}
		b.mu.Unlock()
	}
}

// update sends a browser what has changed since it last heard.
func (b *broadcast) update(ctx context.Context, br *browser) error {
	var changed *image.Paletted
	b.mu.Lock()
	news, runNews := b.news, b.runNews
	if br.unseen < maxUnseen || news.Ended != "" {
		if changed = render.Difference(br.shown, b.picture); len(changed.Palette) > 1 {
			br.unseen++
		} else {
			changed = nil
		}
	}
	b.mu.Unlock()

	if !reflect.DeepEqual(news, br.news) {
		br.news = news
		if err := wsjson.Write(ctx, br.socket, map[string]any{"news": news}); err != nil {
			return err
		}
	}
	if runNews != br.runNews {
		br.runNews = runNews
		if err := wsjson.Write(ctx, br.socket, runNews); err != nil {
			return err
		}
	}
	if changed == nil {
		return nil
	}
	// A picture is its left and top, in 16 bits each, and then a PNG.
	br.encoded.Reset()
	_ = binary.Write(&br.encoded, binary.LittleEndian, [2]uint16{uint16(changed.Rect.Min.X), uint16(changed.Rect.Min.Y)}) // a buffer never fails
	if err := br.encoder.Encode(&br.encoded, changed); err != nil {
		return err
	}
	return br.socket.Write(ctx, websocket.MessageBinary, br.encoded.Bytes())
}
