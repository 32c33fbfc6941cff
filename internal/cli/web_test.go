package cli_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/coder/websocket"

	"github.com/breakout/breakout/internal/testkit"
)

// A served is a running `watch --web`.
type served struct {
	*exec.Cmd
	url    string
	output bytes.Buffer
}

func serve(t testing.TB, args ...string) *served {
	s := &served{Cmd: breakout(t, append([]string{"watch", "--web", "--port", "0"}, args...)...)}
	s.Stdout = &s.output
	said := testkit.Must(s.StderrPipe())(t)
	testkit.Check(t, s.Start())
	for lines := bufio.NewScanner(said); lines.Scan(); {
		if line := strings.TrimSpace(lines.Text()); strings.HasPrefix(line, "http://127.0.0.1:") {
			s.url = line
		} else if tunnel := regexp.MustCompile(`^ssh -N -L \d+:(\S+) `).FindStringSubmatch(line); tunnel != nil && strings.Contains(s.url, tunnel[1]) {
			go func() { _, _ = io.Copy(io.Discard, said) }()
			return s
		}
	}
	t.Fatal("it printed no address with its tunnel")
	return nil
}

type page struct {
	t   testing.TB
	ctx context.Context
}

func openPage(t testing.TB, url string) page {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	browser, closeBrowser := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(closeBrowser)
	ctx, closeTab := chromedp.NewContext(browser)
	t.Cleanup(closeTab)
	testkit.Check(t, chromedp.Do(ctx, chromedp.Navigate(url)))
	return page{t, ctx}
}

func (p page) value(expression string) string {
	return testkit.Must(chromedp.Run(p.ctx, chromedp.Evaluate[string]("String("+expression+")")))(p.t)
}

func (p page) press(keys string) { testkit.Check(p.t, chromedp.Do(p.ctx, chromedp.KeyEvent(keys))) }

// The panel has the frame's number, so it differs from each frame to the next.
const panel = `document.getElementById("panel").toDataURL()`

func (p page) changes(what, expression string) {
	before := p.value(expression)
	eventually(p.t, what, func() bool { return p.value(expression) != before })
}

func (p page) settle() (picture string) {
	eventually(p.t, "the picture is still", func() bool {
		picture = p.value(panel)
		time.Sleep(500 * time.Millisecond)
		return p.value(panel) == picture
	})
	return picture
}

func TestThePagePlaysEvalsGameUnderTheKeysAndFollowsALiveRun(t *testing.T) {
	t.Parallel()
	rules := []string{"builtin", "--protocol", "nature", "--max-frames", "2400"}
	s := serve(t, append(rules, "--index", "1", "--games", "1", "--speed", "0.25", "--json")...)
	p := openPage(t, s.url)
	for range 5 {
		p.changes("the picture moves", panel)
	}
	p.press(" ")
	paused := p.settle()
	p.press("n")
	eventually(t, "a step shows", func() bool { return p.value(panel) != paused })
	testkit.Check(t, chromedp.Do(p.ctx, chromedp.Click(`button[data-key="B"]`)))
	eventually(t, "the picture is as it was", func() bool { return p.value(panel) == paused })
	p.press(" " + strings.Repeat(kb.ArrowUp, 6))
	testkit.Check(t, s.Wait())

	var game struct{ Score float64 }
	testkit.Check(t, json.Unmarshal(s.output.Bytes(), &game))
	want := answer(t, slices.Concat([]string{"eval", "--games", "2"}, rules)...)["scores"].([]any)[1]
	eventually(t, "the page has the score", func() bool {
		return strings.Contains(p.value("document.body.innerText"), fmt.Sprintf("Game 1: score %v in", want))
	})
	if game.Score != want || want == 0.0 {
		t.Errorf("eval scores %v, and watch says %s", want, &s.output)
	}

	const name = `<img src=x onerror=alert(1)>&amp;`
	run := filepath.Join(t.TempDir(), name)
	train := breakout(t, append([]string{"train", "--out", run}, endless...)...)
	underWay(t, train)
	s = serve(t, run, "--speed", "0.125")
	testkit.Check(t, chromedp.Do(p.ctx, chromedp.Navigate(s.url)))
	const dots = `decodeURIComponent(document.querySelector(".curves img")?.src ?? "").split("<path").length`
	eventually(t, "the run shows", func() bool { return strings.Contains(p.value("document.body.innerText"), "running") })
	p.changes("the curve grows", dots)
	testkit.Check(t, train.Process.Signal(syscall.SIGINT))
	eventually(t, "the pause shows", func() bool { return strings.Contains(p.value("document.body.innerText"), "paused") })
	if shown := p.value(`[document.title, document.querySelector("h2").textContent]`); strings.Count(shown, name) != 2 || p.value(`document.querySelector("img[onerror]")`) != "null" {
		t.Errorf("the name shows as %s", shown)
	}
	p.press("q")
	testkit.Check(t, s.Wait())
}

func streamURL(page string) string { return strings.Replace(page, "/?", "/stream?", 1) }

func TestThePageIsRefusedWithoutItsTokenOrUnderAForeignName(t *testing.T) {
	t.Parallel()
	s := serve(t, "random")
	bare, _, _ := strings.Cut(s.url, "?")
	for _, c := range []struct {
		url, host string
		want      int
	}{
		{s.url, "", http.StatusOK}, {s.url, "localhost:9", http.StatusOK},
		{bare, "", http.StatusForbidden}, {s.url + "A", "", http.StatusForbidden}, {bare + "stream", "", http.StatusForbidden},
		{s.url, "example.com", http.StatusForbidden}, {streamURL(s.url), "127.0.0.1.example.com", http.StatusForbidden},
	} {
		request := testkit.Must(http.NewRequestWithContext(t.Context(), http.MethodGet, c.url, nil))(t)
		request.Host = c.host
		response := testkit.Must(http.DefaultClient.Do(request))(t)
		response.Body.Close()
		if response.StatusCode != c.want {
			t.Errorf("%+v: got %s", c, response.Status)
		}
	}
	_, _, err := websocket.Dial(t.Context(), streamURL(s.url), &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {"http://example.com"}}})
	testkit.Refused(t, err, "403")

	said, err := breakout(t, "watch", "random", "--web", "--port", strings.Trim(bare[strings.LastIndex(bare, ":"):], ":/")).CombinedOutput()
	if err == nil || !bytes.Contains(said, []byte("choose another --port")) {
		t.Errorf("on a port that is taken: %v, %s", err, said)
	}
	testkit.Check(t, s.Process.Signal(os.Interrupt))
	testkit.Check(t, s.Wait())
}

func TestABrowserThatStallsIsSentNothingMoreAndHoldsNothingUp(t *testing.T) {
	t.Parallel()
	s := serve(t, "--games", "1", "--max-frames", "600", "--speed", "4")
	socket, _, err := websocket.Dial(t.Context(), streamURL(s.url), nil)
	testkit.Check(t, err)
	socket.SetReadLimit(1 << 20)
	pictures := 0
	for err == nil {
		var kind websocket.MessageType
		if kind, _, err = socket.Read(t.Context()); kind == websocket.MessageBinary {
			pictures++
		}
	}
	// Of the game's 75: those that may be on their way, and the last.
	if testkit.Check(t, s.Wait()); pictures > 11 || pictures < 2 || !strings.Contains(s.output.String(), "600 frames") {
		t.Errorf("it sent %d pictures, and said %s", pictures, &s.output)
	}
}

// tunnel passes connections on, each way after a delay, and counts the bytes that come back.
func tunnel(b *testing.B, to string, delay time.Duration) (address string, received *atomic.Int64) {
	listener := testkit.Must(net.Listen("tcp", "127.0.0.1:0"))(b)
	b.Cleanup(func() { listener.Close() })
	received = new(atomic.Int64)
	pass := func(to, from net.Conn, count *atomic.Int64) {
		writes := make(chan func(), 1000)
		defer close(writes)
		go func() {
			defer to.Close()
			for write := range writes {
				write()
			}
		}()
		for {
			data := make([]byte, 1<<15)
			n, err := from.Read(data)
			if count.Add(int64(n)); err != nil {
				return
			}
			due := time.Now().Add(delay)
			writes <- func() {
				time.Sleep(time.Until(due))
				_, _ = to.Write(data[:n])
			}
		}
	}
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", to); err == nil {
				go pass(near, far, received)
				go pass(far, near, new(atomic.Int64))
			}
		}
	}()
	return listener.Addr().String(), received
}

// The page should keep 30 pictures a second within 2 Mbit/s, over a round trip of 100 ms.
func BenchmarkThePageThroughATunnel(b *testing.B) {
	for _, args := range []string{"builtin", "builtin --saliency", "builtin --speed 16", "builtin builtin random random", "random --game enduro"} {
		b.Run(args, func(b *testing.B) {
			s := serve(b, strings.Fields(args)...)
			host := testkit.Must(url.Parse(s.url))(b).Host
			address, received := tunnel(b, host, 50*time.Millisecond)
			p := openPage(b, strings.Replace(s.url, host, address, 1))
			p.value(`(close => ImageBitmap.prototype.close = function () { window.drawn++; close.call(this) })(ImageBitmap.prototype.close)`)
			time.Sleep(time.Second)
			p.value("window.drawn = 0")
			received.Store(0)
			for b.Loop() {
				time.Sleep(time.Second)
			}
			b.ReportMetric(testkit.Must(strconv.ParseFloat(p.value("window.drawn"), 64))(b)/b.Elapsed().Seconds(), "pictures/s")
			b.ReportMetric(8e-6*float64(received.Load())/b.Elapsed().Seconds(), "Mbit/s")
		})
	}
}
