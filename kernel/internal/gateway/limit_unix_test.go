//go:build unix

package gateway

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func serverOf(t *testing.T, argv ...string) (*Server, func(method, path string) *httptest.ResponseRecorder) {
	s := New(Config{Token: "t", Argv: argv, Log: log.New(io.Discard, "", 0)})
	t.Cleanup(s.Close)
	return s, func(method, path string) *httptest.ResponseRecorder {
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, httptest.NewRequest(method, "/t"+path, nil))
		return answer
	}
}

func TestKernelLimit(t *testing.T) {
	s, call := serverOf(t, "cat") // like a kernel, it lives until its input ends
	for range maxKernels {
		if answer := call("POST", "/api/kernels"); answer.Code != http.StatusCreated {
			t.Fatal(answer.Body)
		}
	}
	if answer := call("POST", "/api/kernels"); answer.Code != http.StatusForbidden || !strings.Contains(answer.Body.String(), "32 kernels") {
		t.Fatal(answer.Code, answer.Body)
	}
	call("DELETE", "/api/kernels/"+s.allKernels()[0].id)
	if answer := call("POST", "/api/kernels"); answer.Code != http.StatusCreated {
		t.Fatal(answer.Body)
	}
}

func TestAKernelThatCannotStartIsNotRestarted(t *testing.T) {
	s, call := serverOf(t, "false")
	call("POST", "/api/kernels")
	for _, k := range s.allKernels() {
		<-k.ended
	}
	if list := call("GET", "/api/kernels").Body.String(); list != "[]\n" {
		t.Errorf("the kernels are %s", list)
	}
}
