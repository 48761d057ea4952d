package handler

import (
	"regexp"
	"slices"
	"strings"

	"github.com/rddsh/rddsh/kernel/internal/wire"
)

const (
	// History lasts as long as the process, so there is only ever one session.
	historySession = 1
	maxHistory     = 10_000
	maxKeptResult  = 4 << 10
)

type history struct{ entries []historyEntry }

type historyEntry struct {
	number       int
	code, result string
}

type historyRequest struct {
	Access  string `json:"hist_access_type"`
	Output  bool   `json:"output"`
	Session int    `json:"session"`
	Start   int    `json:"start"`
	Stop    int    `json:"stop"`
	Last    int    `json:"n"`
	Pattern string `json:"pattern"`
	Unique  bool   `json:"unique"`
}

type historyReply struct {
	wire.Outcome
	History [][3]any `json:"history"` // session, number, and code or [code, result]
}

func (h *history) add(number int, code, result string) {
	h.entries = append(h.entries, historyEntry{number, code, shorten(result, maxKeptResult)})
	h.entries = h.entries[max(0, len(h.entries)-maxHistory):]
}

func (h *history) find(request historyRequest) historyReply {
	reply := historyReply{wire.OK(), [][3]any{}}
	matches, seen := request.matcher(), map[string]bool{}
	for _, entry := range slices.Backward(h.entries) {
		if request.Access != "range" && request.Last > 0 && len(reply.History) == request.Last {
			break
		}
		if !matches(entry) || request.Unique && seen[entry.code] {
			continue
		}
		seen[entry.code] = true
		row := [3]any{historySession, entry.number, entry.code}
		if request.Output {
			row[2] = [2]string{entry.code, entry.result}
		}
		reply.History = append(reply.History, row)
	}
	slices.Reverse(reply.History)
	return reply
}

func (r historyRequest) matcher() func(historyEntry) bool {
	switch {
	case r.Access == "range":
		isOurs := r.Session == 0 || r.Session == historySession
		return func(e historyEntry) bool { return isOurs && e.number >= r.Start && (r.Stop <= 0 || e.number < r.Stop) }
	case r.Access == "search" && r.Pattern != "":
		wildcards := strings.NewReplacer(`\*`, ".*", `\?`, ".")
		pattern := regexp.MustCompile(`(?s)^` + wildcards.Replace(regexp.QuoteMeta(r.Pattern)) + `$`)
		return func(e historyEntry) bool { return pattern.MatchString(e.code) }
	default:
		return func(historyEntry) bool { return true }
	}
}
