package gateway

import (
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
)

func (s *Server) allKernels() []*kernel {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.kernels), func(a, b *kernel) int { return strings.Compare(a.id, b.id) })
}

func (s *Server) listKernels(*http.Request) response {
	models := []kernelModel{}
	for _, k := range s.allKernels() {
		models = append(models, k.model())
	}
	return ok(models)
}

func (s *Server) postKernel(r *http.Request) response {
	var request struct {
		Name string            `json:"name"`
		Path string            `json:"path"`
		Env  map[string]string `json:"env"`
	}
	if err := readBody(r, &request); err != nil {
		return failure(err)
	}
	var env []string
	for name, value := range request.Env {
		if strings.HasPrefix(name, "KERNEL_") {
			env = append(env, name+"="+value)
		}
	}
	dir := request.Path
	if given := request.Env["KERNEL_WORKING_DIR"]; given != "" {
		dir = given
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	k, err := s.startKernel(request.Name, dir, env)
	if err != nil {
		return failure(err)
	}
	return response{http.StatusCreated, k.model(), "/api/kernels/" + k.id}
}

// startKernel needs s.mu held.
func (s *Server) startKernel(name, dir string, env []string) (*kernel, error) {
	if err := checkKernelName(name); err != nil {
		return nil, err
	}
	if s.closed {
		return nil, refuse(http.StatusServiceUnavailable, "the server is stopping")
	}
	if len(s.kernels) >= maxKernels {
		return nil, refuse(http.StatusForbidden, "%d kernels are running, which is the limit: shut one down first", maxKernels)
	}
	if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
		s.config.Log.Printf("the notebook's folder %q is not on this machine, so its kernel runs in the server's", dir)
		dir = ""
	}
	k := newKernel(s.config, dir, env, s.forget)
	if err := k.start(); err != nil {
		return nil, err
	}
	s.kernels[k.id] = k
	return k, nil
}

// forget removes a kernel that has ended, and its sessions.
func (s *Server) forget(k *kernel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.kernels, k.id)
	maps.DeleteFunc(s.sessions, func(_ string, owner *session) bool { return owner.kernel == k })
}

// findKernel needs s.mu held.
func (s *Server) findKernel(id string) (*kernel, error) {
	if k, found := s.kernels[id]; found {
		return k, nil
	}
	// Jupyter's gateway client looks for these words.
	return nil, refuse(http.StatusNotFound, "Kernel does not exist: %s", id)
}

func (s *Server) requestedKernel(r *http.Request) (*kernel, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.findKernel(r.PathValue("id"))
}

func (s *Server) withKernel(answer func(*kernel) response) endpoint {
	return func(r *http.Request) response {
		k, err := s.requestedKernel(r)
		if err != nil {
			return failure(err)
		}
		return answer(k)
	}
}

func getKernel(k *kernel) response { return ok(k.model()) }

func deleteKernel(k *kernel) response {
	k.shutDown()
	return response{status: http.StatusNoContent}
}

func interruptKernel(k *kernel) response {
	k.interrupt()
	return response{status: http.StatusNoContent}
}

func restartKernel(k *kernel) response {
	if err := k.restart(); err != nil {
		return failure(err)
	}
	return ok(k.model())
}
