package kernel_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/rddsh/rddsh/kernel"
	"github.com/rddsh/rddsh/kernel/internal/wire"
)

func TestEveryRouteIsGuarded(t *testing.T) {
	s := startServer(t)
	path := s.startKernel()
	foreign := authorized()
	foreign.Set("Origin", "http://elsewhere.test")
	for _, route := range []string{
		"GET /", "GET /api", "GET /api/kernelspecs", "GET /api/kernelspecs/rddsh", "GET /api/kernels", "POST /api/kernels",
		"GET " + path, "DELETE " + path, "POST " + path + "/restart", "POST " + path + "/interrupt", "GET " + path + "/channels",
		"GET /api/sessions", "POST /api/sessions", "PATCH /api/sessions/x", "DELETE /api/sessions/x",
		"GET /api/kernels?token=", "GET /api/kernels?token=Sesam", "GET /sesame/api/kernels", "GET //api/kernels",
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, header := range []http.Header{{}, {"Authorization": {"token wrong"}}, foreign} {
			status, _ := s.request(method, path, "", header)
			equal(t, fmt.Sprint(route, header), status, http.StatusForbidden)
		}
	}
	for _, url := range []string{path + "/channels?token=" + token, "/" + token + path + "/channels"} {
		socket, _, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(s.url, "http")+url, http.Header{"Origin": {s.url}}) //nolint:bodyclose // a websocket has none
		check(t, err)
		check(t, socket.Close())
	}
}

func TestBadRequests(t *testing.T) {
	s := startServer(t)
	s.call("POST", "/api/kernels", "{", http.StatusBadRequest)
	s.call("POST", "/api/kernels", `{"name":"`+strings.Repeat("x", 1<<20)+`"}`, http.StatusRequestEntityTooLarge)
	contains(t, "message", s.call("POST", "/api/kernels", `{"name":"ruby"}`, http.StatusNotFound).Message, `only "rddsh"`)
	s.call("GET", "/api/kernels/none", "", http.StatusNotFound)
	s.call("POST", "/api/sessions", "{}", http.StatusBadRequest)

	path := s.startKernel()
	c := s.connect(path, "")
	for _, text := range []string{"", "{", "[]", "null", `{"header":7}`, `{"header":{"msg_id":"1","msg_type":"novel"}}`, strings.Repeat("\xff", 80)} {
		check(t, c.socket.WriteMessage(websocket.TextMessage, []byte(text)))
		check(t, c.socket.WriteMessage(websocket.BinaryMessage, []byte(text)))
	}
	c.run("x := 1")
	_ = c.socket.WriteMessage(websocket.TextMessage, make([]byte, wire.MaxSize+1)) // may be cut short
	eventually(t, "the socket is closed", func() bool { return s.call("GET", path, "", http.StatusOK).Connections == 0 })
	equal(t, "x", s.connect(path, "").run("x").value(), "1")

	err := kernel.Serve(t.Context(), kernel.ServeOptions{Token: "a/b c", Stdout: io.Discard, Stderr: io.Discard})
	contains(t, "a token with a slash", fmt.Sprint(err), "the token goes into URLs")
}

func TestKernelsRunInTheirNotebooksFolder(t *testing.T) {
	s := startServer(t)
	dir := filepath.Join(s.dir, "work")
	check(t, os.Mkdir(dir, 0o700))
	check(t, os.WriteFile(filepath.Join(dir, "here.txt"), []byte("found"), 0o600))
	byGateway := s.call("POST", "/api/kernels", string(wire.Marshal(fields{"env": fields{"KERNEL_WORKING_DIR": dir}})), http.StatusCreated)
	bySession := s.call("POST", "/api/sessions", `{"path":"work/a.ipynb"}`, http.StatusCreated).Kernel
	for _, id := range []string{byGateway.ID, bySession.ID} {
		o := s.connect("/api/kernels/"+id, "").run("text, _ := os.ReadFile(\"here.txt\")\nfmt.Printf(\"%s\", text)")
		equal(t, "file", o.printed("stdout"), "found")
	}
}

func TestSessions(t *testing.T) {
	s := startServer(t)
	const notebook = `{"path":"a.ipynb","type":"notebook","kernel":{"name":"rddsh"}}`
	first := s.call("POST", "/api/sessions?1234", notebook, http.StatusCreated)
	equal(t, "the same notebook's session", s.call("POST", "/api/sessions", notebook, http.StatusCreated).ID, first.ID)
	path := "/api/sessions/" + first.ID
	s.call("PATCH", path, `{"path":"b.ipynb"}`, http.StatusOK)
	equal(t, "path", s.call("GET", path, "", http.StatusOK).Path, "b.ipynb")
	second := s.call("PATCH", path, `{"kernel":{"name":"rddsh"}}`, http.StatusOK).Kernel
	s.call("DELETE", path, "", http.StatusNoContent)
	s.call("GET", path, "", http.StatusNotFound)
	s.call("GET", "/api/kernels/"+second.ID, "", http.StatusNotFound)
	eventually(t, "the replaced kernel ends", func() bool {
		_, list := s.request("GET", "/api/kernels", "", authorized())
		return string(list) == "[]\n"
	})
}

func TestInterruptRestartAndShutdown(t *testing.T) {
	s := startServer(t)
	path := s.startKernel()
	c := s.connect(path, "")
	c.run("x := 1")
	id := c.submit("fmt.Println()\nfor {}")
	c.await(wire.Stream)
	equal(t, "state", s.call("GET", path, "", http.StatusOK).State, "busy")
	s.call("POST", path+"/interrupt", "", http.StatusNoContent)
	equal(t, "error", c.finish(id).reply.Ename, "Interrupted")

	c.submit("fmt.Println()\nfor {}")
	c.await(wire.Stream)
	s.call("POST", path+"/restart", "", http.StatusOK)
	forgotten := c.finish(c.submit("x")).reply
	equal(t, "x after a restart", forgotten.Status, "error")
	equal(t, "count", forgotten.Count, 1)

	c.finish(c.request(wire.Control, wire.ShutdownRequest, fields{"restart": true}))
	equal(t, "count after a restart by message", c.run("1").reply.Count, 1)
	c.finish(c.request(wire.Control, wire.ShutdownRequest, fields{"restart": false}))
	equal(t, "last state", c.await(wire.Status).State, wire.Dead)
	eventually(t, "the kernel is gone", func() bool {
		status, _ := s.request("GET", path, "", authorized())
		return status == http.StatusNotFound
	})
}

func TestADeathIsReportedAndSparesOthers(t *testing.T) {
	s := startServer(t)
	victim, other := s.connect(s.startKernel(), ""), s.connect(s.startKernel(), "")
	other.run("x := 1")
	id := victim.submit("fmt.Scanln()\np, _ := os.FindProcess(os.Getpid())\np.Kill()\nfor {}")
	victim.await(wire.InputRequest)
	queued := victim.submit("1")
	victim.request(wire.Stdin, wire.InputReply, fields{"value": ""})
	equal(t, "error", victim.finish(id).reply.Ename, "KernelDied")
	equal(t, "the cell behind it", victim.finish(queued).reply.Status, "aborted")
	equal(t, "state", victim.await(wire.Status).State, wire.Restarting)
	equal(t, "the new process", victim.run("2").value(), "2")
	equal(t, "the other kernel", other.run("x").value(), "1")
}

func TestSeveralClients(t *testing.T) {
	s := startServer(t)
	path := s.startKernel()
	sender, watcher := s.connect(path, "a"), s.connect(path, "b", wire.BinaryProtocol)
	watcher.ask(wire.KernelInfoRequest, fields{})
	sender.run(`fmt.Print("for all")`)
	equal(t, "print", watcher.await(wire.Stream).Text, "for all")
	watcher.request(wire.Shell, wire.KernelInfoRequest, fields{})
	for m := watcher.next(); m.Type != "kernel_info_reply"; m = watcher.next() {
		equal(t, "channel of "+string(m.Type), m.Channel, wire.IOPub)
	}
}

func TestReconnectingDuringACell(t *testing.T) {
	s := startServer(t)
	path := s.startKernel()
	c := s.connect(path, "a")
	id := c.submit("fmt.Print(\"before\")\nfor { if _, err := os.Stat(\"go\"); err == nil { break } }\nfmt.Print(\"while away\")\n42")
	c.await(wire.Stream)
	check(t, c.socket.Close())
	eventually(t, "the client is missed", func() bool { return s.call("GET", path, "", http.StatusOK).Connections == 0 })
	check(t, os.WriteFile(filepath.Join(s.dir, "go"), nil, 0o600))
	eventually(t, "the cell ends", func() bool { return s.call("GET", path, "", http.StatusOK).State == "idle" })
	o := s.connect(path, "a").finish(id)
	equal(t, "print", o.printed("stdout"), "while away")
	equal(t, "value", o.value(), "42")
}
