package gateway

import (
	"cmp"
	"maps"
	"net/http"
	"path/filepath"
	"slices"

	"github.com/google/uuid"
)

// A session ties a notebook's path to a kernel. VS Code starts kernels so.
type session struct {
	id string
	document
	kernel *kernel
}

type document struct {
	Path string `json:"path"`
	Name string `json:"name"`
	Type string `json:"type"`
}

type sessionModel struct {
	ID string `json:"id"`
	document
	Kernel kernelModel `json:"kernel"`
}

type sessionRequest struct {
	document
	Kernel kernelChoice `json:"kernel"`
}

// A kernelChoice is a running kernel's ID, or the name of one to start.
type kernelChoice struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (s *session) model() sessionModel { return sessionModel{s.id, s.document, s.kernel.model()} }

func (s *Server) listSessions(*http.Request) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	models := []sessionModel{}
	for _, id := range slices.Sorted(maps.Keys(s.sessions)) {
		models = append(models, s.sessions[id].model())
	}
	return ok(models)
}

func (s *Server) postSession(r *http.Request) response {
	var request sessionRequest
	if err := readBody(r, &request); err != nil {
		return failure(err)
	}
	if request.Path == "" {
		return failure(refuse(http.StatusBadRequest, "a session needs the path of its notebook"))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.sessions {
		if open.Path == request.Path {
			return response{http.StatusCreated, open.model(), "/api/sessions/" + open.id}
		}
	}
	k, err := s.chooseKernel(request.Kernel, request.Path)
	if err != nil {
		return failure(err)
	}
	opened := &session{uuid.NewString(), request.document, k}
	s.sessions[opened.id] = opened
	return response{http.StatusCreated, opened.model(), "/api/sessions/" + opened.id}
}

// chooseKernel needs s.mu held.
func (s *Server) chooseKernel(choice kernelChoice, notebook string) (*kernel, error) {
	if choice.ID != "" {
		return s.findKernel(choice.ID)
	}
	return s.startKernel(choice.Name, filepath.Dir(notebook), nil)
}

// findSession needs s.mu held.
func (s *Server) findSession(r *http.Request) (*session, error) {
	if found := s.sessions[r.PathValue("id")]; found != nil {
		return found, nil
	}
	return nil, refuse(http.StatusNotFound, "there is no session %q", r.PathValue("id"))
}

func (s *Server) getSession(r *http.Request) response {
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.findSession(r)
	if err != nil {
		return failure(err)
	}
	return ok(found.model())
}

func (s *Server) patchSession(r *http.Request) response {
	var request sessionRequest
	if err := readBody(r, &request); err != nil {
		return failure(err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	found, err := s.findSession(r)
	if err != nil {
		return failure(err)
	}
	path := cmp.Or(request.Path, found.Path)
	if request.Kernel != (kernelChoice{}) {
		k, err := s.chooseKernel(request.Kernel, path)
		if err != nil {
			return failure(err)
		}
		old := found.kernel
		if found.kernel = k; !s.isInSession(old) {
			go old.shutDown()
		}
	}
	found.document = document{path, cmp.Or(request.Name, found.Name), cmp.Or(request.Type, found.Type)}
	return ok(found.model())
}

func (s *Server) deleteSession(r *http.Request) response {
	s.mu.Lock()
	found, err := s.findSession(r)
	delete(s.sessions, r.PathValue("id"))
	wasLast := err == nil && !s.isInSession(found.kernel)
	s.mu.Unlock()
	if err != nil {
		return failure(err)
	}
	if wasLast {
		found.kernel.shutDown()
	}
	return response{status: http.StatusNoContent}
}

// isInSession needs s.mu held.
func (s *Server) isInSession(k *kernel) bool {
	for _, open := range s.sessions {
		if open.kernel == k {
			return true
		}
	}
	return false
}
