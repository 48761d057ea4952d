package gateway

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/gorilla/websocket"

	"github.com/rddsh/rddsh/kernel/internal/outbox"
	"github.com/rddsh/rddsh/kernel/internal/wire"
)

const (
	reconnectWindow = 10 * time.Minute
	maxAbsent       = 16               // clients of one kernel whose messages are kept
	pingInterval    = 10 * time.Second // nbclient gives up on a silent socket
	writeTimeout    = time.Minute
)

// A client is one session_id of a kernel. Its messages wait for it while it has
// no socket, so that one that reconnects during a cell misses nothing.
type client struct {
	id      string
	outbox  *outbox.Outbox
	writing sync.Mutex // held by the socket that drains the outbox

	// The kernel's mutex guards these.
	socket *websocket.Conn
	left   time.Time
}

// route queues m for its client, or for all on IOPub. It needs k.mu held.
func (k *kernel) route(m wire.Message) {
	for id, c := range k.clients {
		switch {
		case c.socket == nil && time.Since(c.left) > reconnectWindow:
			delete(k.clients, id)
		case m.Channel != wire.IOPub && m.Client != id:
		case !c.outbox.Put(m):
			delete(k.clients, id)
			if c.socket != nil {
				k.config.Log.Printf("disconnected a client of kernel %s that does not read", k.id)
				_ = c.socket.Close()
			}
		}
	}
}

// attach gives a client a socket, in place of one whose loss may not have shown yet.
func (k *kernel) attach(id string, socket *websocket.Conn) *client {
	k.mu.Lock()
	defer k.mu.Unlock()
	c := k.clients[id]
	if c == nil {
		c = &client{id: id, outbox: outbox.New()}
		k.clients[id] = c
	}
	if c.socket != nil {
		_ = c.socket.Close()
	}
	c.socket = socket
	return c
}

func (k *kernel) detach(c *client, socket *websocket.Conn) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if c.socket != socket {
		return
	}
	c.socket, c.left = nil, time.Now()
	absent, longestAbsent := 0, c
	for _, other := range k.clients {
		if other.socket == nil {
			absent++
			if other.left.Before(longestAbsent.left) {
				longestAbsent = other
			}
		}
	}
	if absent > maxAbsent {
		delete(k.clients, longestAbsent.id)
	}
}

func (s *Server) serveChannels(w http.ResponseWriter, r *http.Request) {
	k, err := s.requestedKernel(r)
	if err != nil {
		failure(err).write(w)
		return
	}
	upgrader := websocket.Upgrader{Subprotocols: []string{wire.BinaryProtocol}, CheckOrigin: isSameOrigin}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // Upgrade has answered
	}
	defer socket.Close() //nolint:errcheck // nothing more can be done for this client
	c := k.attach(cmp.Or(r.URL.Query().Get("session_id"), uuid.NewString()), socket)
	defer k.detach(c, socket)

	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	go func() {
		defer cancel()
		keepAlive(ctx, socket, k.ended)
	}()
	go c.write(ctx, socket)
	k.read(c, socket)
}

func keepAlive(ctx context.Context, socket *websocket.Conn, ended <-chan struct{}) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-ended:
			return
		case <-time.After(pingInterval):
			_ = socket.WriteControl(websocket.PingMessage, nil, time.Now().Add(writeTimeout)) // the reader sees a loss
		}
	}
}

func (c *client) write(ctx context.Context, socket *websocket.Conn) {
	c.writing.Lock()
	defer c.writing.Unlock()
	kind, encode := websocket.TextMessage, wire.EncodeJSON
	if socket.Subprotocol() == wire.BinaryProtocol {
		kind, encode = websocket.BinaryMessage, wire.EncodeBinary
	}
	_ = c.outbox.Deliver(ctx, func(m wire.Message) error {
		_ = socket.SetWriteDeadline(time.Now().Add(writeTimeout))
		return socket.WriteMessage(kind, encode(m))
	})
	goodbye := websocket.FormatCloseMessage(websocket.CloseNormalClosure, "")
	_ = socket.WriteControl(websocket.CloseMessage, goodbye, time.Now().Add(time.Second))
	_ = socket.Close()
}

func (k *kernel) read(c *client, socket *websocket.Conn) {
	socket.SetReadLimit(wire.MaxSize)
	for {
		kind, data, err := socket.ReadMessage()
		if errors.Is(err, websocket.ErrReadLimit) {
			k.config.Log.Printf("disconnected a client of kernel %s: its message is larger than the limit of %d MiB", k.id, wire.MaxSize>>20)
		}
		if err != nil {
			return
		}
		decode := wire.DecodeJSON
		if kind == websocket.BinaryMessage {
			decode = wire.DecodeBinary
		}
		m, err := decode(data)
		if err != nil {
			k.config.Log.Printf("dropped a message for kernel %s: %v", k.id, err)
			continue
		}
		m.Client = c.id
		k.fromClient(m)
	}
}
