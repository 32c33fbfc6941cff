// Package web shows a viewer's games in a browser, with the state and the curves of its runs.
//
// The page gets the same pictures as a window, each as a PNG of the pixels that changed. The server
// keeps only the latest of everything, so a slow browser skips pictures and costs no memory.
package web

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"fmt"
	"html/template"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/user"
	"slices"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/breakout/breakout/internal/show"
)

// UsualPort stays the same from one command to the next, so that a tunnel can stay open.
const UsualPort = 8864

var (
	//go:embed page.html
	layout string
	//go:embed page.js
	script string

	pageTemplate = template.Must(template.New("page").Parse(layout))
)

// A Server listens on loopback, and answers only those who know its token: a login node has other users.
type Server struct {
	listener net.Listener
	token    string
}

// Listen takes a port, or a free one for 0.
func Listen(port int) (*Server, error) {
	listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	return &Server{listener, rand.Text()}, err
}

// URL is the page's address, here and at the other end of the tunnel.
func (s *Server) URL() string { return fmt.Sprintf("http://%s/?token=%s", s.listener.Addr(), s.token) }

// TunnelCommand makes the URL work on another machine.
func (s *Server) TunnelCommand() string {
	host, _ := os.Hostname() // without it, the user still sees where their own name for it goes
	if account, err := user.Current(); err == nil {
		host = account.Username + "@" + host
	}
	return shellescape.QuoteCommand([]string{"ssh", "-N", "-L", fmt.Sprintf("%d:%s", s.listener.Addr().(*net.TCPAddr).Port, s.listener.Addr()), host})
}

// Serve shows the games until the viewer quits or ctx ends.
func (s *Server) Serve(ctx context.Context, viewer *show.Viewer) error {
	b := newBroadcast(viewer)
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		nonce := rand.Text()
		w.Header().Set("Content-Security-Policy", "default-src 'none'; script-src 'nonce-"+nonce+"'; style-src 'unsafe-inline'; img-src blob: data:; connect-src 'self'; frame-ancestors 'none'")
		_ = pageTemplate.Execute(w, map[string]any{"Title": b.title, "Keys": b.keys, "Script": template.JS(script), "Nonce": nonce}) // only a browser that has gone fails it
	})
	routes.HandleFunc("GET /stream", b.serveBrowser)
	const patience = 10 * time.Second
	server := &http.Server{Handler: s.guard(routes), ReadHeaderTimeout: patience, WriteTimeout: patience, IdleTimeout: patience}
	go func() { _ = server.Serve(s.listener) }() // it ends at Close
	defer server.Close()
	return b.run(ctx)
}

// guard also refuses a foreign Host, by which a web site could reach loopback under its own name.
// The port may be any, since a tunnel's near end need not have ours.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "no-referrer")
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !slices.Contains([]string{"127.0.0.1", "localhost", "::1"}, host):
			http.Error(w, "This page is served only as 127.0.0.1 or localhost. Reach it through the ssh command that `breakout watch` printed.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(r.URL.Query().Get("token")), []byte(s.token)) != 1:
			http.Error(w, "The token is missing or wrong. Open the whole address that `breakout watch` printed; each command has a new one.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}
