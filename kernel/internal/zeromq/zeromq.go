// Package zeromq is the transport that Jupyter uses for a local kernel.
//
// It speaks ZMTP through zmq4's connections but not through its sockets, where
// one peer that does not greet or does not read stalls all others.
package zeromq

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/security/null"
	"github.com/google/uuid"

	"github.com/rddsh/rddsh/kernel/internal/outbox"
	"github.com/rddsh/rddsh/kernel/internal/wire"
)

const (
	heartbeat       wire.Channel = "hb"
	greetingTimeout              = 10 * time.Second
	flushTimeout                 = time.Second
)

// A Connection is the file in which Jupyter tells a kernel where to listen.
type Connection struct {
	Transport       string `json:"transport"`
	IP              string `json:"ip"`
	Key             string `json:"key"`
	SignatureScheme string `json:"signature_scheme"`
	ShellPort       int    `json:"shell_port"`
	ControlPort     int    `json:"control_port"`
	StdinPort       int    `json:"stdin_port"`
	IOPubPort       int    `json:"iopub_port"`
	HeartbeatPort   int    `json:"hb_port"`
}

// ReadConnection reads and checks a connection file.
func ReadConnection(path string) (Connection, error) {
	var c Connection
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	if err := json.Unmarshal(data, &c); err != nil {
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	}
	switch {
	case c.IP == "" || min(c.ShellPort, c.ControlPort, c.StdinPort, c.IOPubPort, c.HeartbeatPort) <= 0:
		return c, fmt.Errorf("%s is not a Jupyter connection file: it needs an ip and five ports", path)
	case c.Transport != "tcp" && c.Transport != "ipc":
		return c, fmt.Errorf("%s: the transport is %q; use tcp or ipc", path, c.Transport)
	case c.Key != "" && c.SignatureScheme != "hmac-sha256":
		return c, fmt.Errorf("%s: the signature scheme is %q; use hmac-sha256", path, c.SignatureScheme)
	}
	return c, nil
}

func (c Connection) listen(port int) (net.Listener, error) {
	if c.Transport == "ipc" {
		return net.Listen("unix", c.IP+"-"+strconv.Itoa(port))
	}
	return net.Listen("tcp", net.JoinHostPort(c.IP, strconv.Itoa(port)))
}

// A Transport is a kernel's five sockets.
type Transport struct {
	key       wire.Key
	author    wire.Author
	log       *log.Logger
	listeners map[wire.Channel]net.Listener
	closing   context.Context
	close     context.CancelFunc

	mu    sync.Mutex
	peers map[*peer]struct{}
}

type peer struct {
	channel    wire.Channel
	identity   string // a client has the same one on shell and stdin
	conn       net.Conn
	outbox     *outbox.Outbox
	gone       chan struct{}
	subscribed bool // guarded by the transport's mutex
}

// Listen opens the sockets. Dropped messages are reported to logger.
func Listen(c Connection, author wire.Author, logger *log.Logger) (*Transport, error) {
	t := &Transport{
		key: wire.Key(c.Key), author: author, log: logger,
		listeners: map[wire.Channel]net.Listener{}, peers: map[*peer]struct{}{},
	}
	t.closing, t.close = context.WithCancel(context.Background())
	for channel, port := range map[wire.Channel]int{
		wire.Shell: c.ShellPort, wire.Control: c.ControlPort, wire.Stdin: c.StdinPort,
		wire.IOPub: c.IOPubPort, heartbeat: c.HeartbeatPort,
	} {
		listener, err := c.listen(port)
		if err != nil {
			t.Close()
			return nil, fmt.Errorf("cannot open the %s socket: %w", channel, err)
		}
		t.listeners[channel] = listener
	}
	return t, nil
}

// Start begins to accept clients, and hands their messages to receive.
func (t *Transport) Start(receive func(wire.Message)) {
	for channel, listener := range t.listeners {
		go func() {
			for {
				conn, err := listener.Accept()
				switch {
				case errors.Is(err, net.ErrClosed):
					return
				case err != nil:
					time.Sleep(100 * time.Millisecond) // out of descriptors, for now
				default:
					go t.serve(channel, conn, receive)
				}
			}
		}()
	}
}

// Send queues m for its client, or for all on IOPub. It never waits.
func (t *Transport) Send(m wire.Message) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for p := range t.peers {
		if p.channel == m.Channel && (p.subscribed || p.identity == m.Client && m.Channel != wire.IOPub) && !p.outbox.Put(m) {
			t.log.Printf("disconnected a client that does not read the %s socket", p.channel)
			delete(t.peers, p)
			_ = p.conn.Close()
		}
	}
}

// Close delivers what is queued and closes the sockets.
func (t *Transport) Close() {
	for _, listener := range t.listeners {
		_ = listener.Close()
	}
	t.close()
	t.mu.Lock()
	defer t.mu.Unlock()
	deadline := time.Now().Add(flushTimeout)
	for p := range t.peers {
		_ = p.conn.SetWriteDeadline(deadline)
		<-p.gone
	}
}

func (t *Transport) serve(channel wire.Channel, conn net.Conn, receive func(wire.Message)) {
	defer conn.Close() //nolint:errcheck // nothing more can be done for this peer
	defer func() {
		if recover() != nil { // zmq4 indexes a handshake without checking its length
			t.log.Printf("disconnected a client that does not speak ZeroMQ on the %s socket", channel)
		}
	}()
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	zconn, err := zmq4.Open(limitFrames(conn), null.Security(), socketType(channel), nil, true, nil)
	if err != nil {
		return
	}
	_ = conn.SetDeadline(time.Time{})

	p := &peer{channel: channel, identity: zconn.Peer.Meta["Identity"], conn: conn, outbox: outbox.New(), gone: make(chan struct{})}
	if p.identity == "" {
		p.identity = uuid.NewString()
	}
	defer t.join(p, zconn)()
	for {
		frames, err := zconn.RecvMsg()
		switch {
		case errors.Is(err, errTooLarge):
			t.log.Printf("disconnected a client on the %s socket: %v", channel, errTooLarge)
			return
		case err != nil:
			return
		case frames.Type == zmq4.CmdMsg:
		case channel == wire.IOPub:
			t.welcome(p, frames.Bytes())
		case channel == heartbeat:
			_ = zconn.SendMsg(frames) // if this fails, so does the next read
		default:
			m, err := t.key.Decode(channel, frames.Frames)
			if err != nil {
				t.log.Printf("dropped a message on the %s socket: %v", channel, err)
				continue
			}
			m.Client = p.identity
			receive(m)
		}
	}
}

// welcome tells a new subscriber that it will miss nothing from now on. It gets
// every message, since subscribers filter by topic themselves.
func (t *Transport) welcome(p *peer, frame []byte) {
	if topic, subscribes := bytes.CutPrefix(frame, []byte{1}); subscribes {
		m := t.author.Message(wire.IOPub, wire.IOPubWelcome, wire.Message{}, map[string]string{"subscription": string(topic)})
		m.Envelope = [][]byte{topic}
		t.mu.Lock()
		defer t.mu.Unlock()
		p.subscribed = p.outbox.Put(m)
	}
}

// join sends p its messages until leave is called.
func (t *Transport) join(p *peer, zconn *zmq4.Conn) (leave func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.peers[p] = struct{}{}
	ctx, cancel := context.WithCancel(t.closing)
	go func() {
		defer close(p.gone)
		_ = p.outbox.Deliver(ctx, func(m wire.Message) error {
			return zconn.SendMsg(zmq4.NewMsgFrom(t.key.Encode(m)...))
		})
		_ = zconn.Close()
	}()
	return func() {
		cancel()
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.peers, p)
	}
}

func socketType(channel wire.Channel) zmq4.SocketType {
	switch channel {
	case wire.IOPub:
		return zmq4.Pub
	case heartbeat:
		return zmq4.Rep
	default:
		return zmq4.Router
	}
}
