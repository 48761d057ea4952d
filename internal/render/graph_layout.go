package render

// A graph is laid out in ranks: rows, or columns if it runs across. A node's
// rank is as late as its children allow. Side to side, nodes are placed within
// their group and then groups within the picture, each as near to its parents
// as there is room. An edge that passes a rank has a lane of its own there, and
// bends only between ranks, so it never crosses a node.
//
// Graphviz's Go port is not used because it loads itself whenever a process
// that links it starts: 22 ms, or 500 ms without its cache in the temporary folder.

import (
	"cmp"
	"slices"
)

// Distances in pixels.
const (
	groupPadding = 10
	titleHeight  = 18
	sideGap      = 8  // between neighbours in a rank
	rankGap      = 28 // within a group
	groupGap     = 76 // between ranks, where a group starts or ends, or an edge has a label
)

// An extent is a stretch of one axis.
type extent struct{ low, high float64 }

func (e extent) middle() float64         { return (e.low + e.high) / 2 }
func (e extent) size() float64           { return e.high - e.low }
func (e extent) moved(by float64) extent { return extent{e.low + by, e.high + by} }

// A slot is the room that a node, a group or a lane takes in some ranks.
type slot struct {
	first, last int
	side        extent
}

// A floor is the slots taken so far in a group, or in the whole picture.
type floor []*slot

// free returns how far s must move to be clear of every slot, in a direction of +1 or -1.
func (f floor) free(s slot, direction float64) (by float64) {
	for blocked := true; blocked; {
		blocked = false
		for _, other := range f {
			side := s.side.moved(by)
			if other.first > s.last || other.last < s.first || side.low > other.side.high+sideGap-1 || side.high < other.side.low-sideGap+1 {
				continue
			}
			if blocked = true; direction > 0 {
				by += other.side.high + sideGap - side.low
			} else {
				by += other.side.low - sideGap - side.high
			}
		}
	}
	return by
}

// take moves s forwards until it is clear, and returns how far that was.
func (f *floor) take(s *slot) float64 {
	by := f.free(*s, 1)
	s.side, *f = s.side.moved(by), append(*f, s)
	return by
}

// bounds returns the slot around all of a floor.
func (f floor) bounds() slot {
	all := *f[0]
	for _, s := range f {
		all = slot{min(all.first, s.first), max(all.last, s.last), extent{min(all.side.low, s.side.low), max(all.side.high, s.side.high)}}
	}
	return all
}

// A laneKey names a lane, which a node's edges to one rank share.
type laneKey struct{ from, toRank int }

// A layout is where the parts of a graph go.
type layout struct {
	*Graph
	sections []section
	arrows   []arrow // in the order of their children

	nodes []slot
	boxes []slot // of the sections
	lanes map[laneKey]*slot
	ranks []extent // along the way that edges run
	side  extent   // of the whole picture
}

func (g *Graph) layOut() *layout {
	l := &layout{Graph: g, sections: g.sections(), arrows: g.arrows(), nodes: make([]slot, len(g.Nodes)), lanes: map[laneKey]*slot{}}
	slices.SortStableFunc(l.arrows, func(a, b arrow) int { return a.to - b.to })
	l.rank()
	l.boxes = make([]slot, len(l.sections))
	var picture floor
	placed := map[int]bool{}
	for i, s := range l.sections {
		inside := l.fill(s)
		l.boxes[i] = l.boxAround(s, inside)
		by := l.pull(s.nodes, placed)
		l.boxes[i].side = l.boxes[i].side.moved(by)
		by += picture.take(&l.boxes[i])
		for _, part := range inside {
			part.side = part.side.moved(by)
		}
		for _, n := range s.nodes {
			placed[n] = true
		}
	}
	for _, a := range l.arrows {
		l.addLane(a, &picture)
	}
	if len(picture) > 0 {
		l.side = picture.bounds().side
	}
	l.spaceRanks()
	return l
}

// rank gives each node its rank. Across, a group's nodes all share one.
func (l *layout) rank() {
	unit := func(n int) string {
		if l.Across {
			return cmp.Or(l.Nodes[n].Group, l.Nodes[n].ID)
		}
		return l.Nodes[n].ID
	}
	below, last := map[string]int{}, 0 // how many ranks come after a unit's
	// A shuffle starts above the whole of the group that it leads to, so that stages stack.
	for _, s := range slices.Backward(l.sections) {
		for _, a := range slices.Backward(l.arrows) {
			if slices.Contains(s.nodes, a.to) {
				below[unit(a.from)] = max(below[unit(a.from)], below[unit(a.to)]+1)
			}
		}
		top := 0
		for _, n := range s.nodes {
			top = max(top, below[unit(n)])
		}
		for _, a := range l.arrows {
			if a.Wide && slices.Contains(s.nodes, a.to) && !slices.Contains(s.nodes, a.from) {
				below[unit(a.from)] = max(below[unit(a.from)], top+1)
			}
		}
		last = max(last, top)
	}
	// A folded loop may lead back to an earlier group.
	for _, a := range slices.Backward(l.arrows) {
		below[unit(a.from)] = max(below[unit(a.from)], below[unit(a.to)]+1)
		last = max(last, below[unit(a.from)])
	}
	for n := range l.nodes {
		l.nodes[n].first, l.nodes[n].last = last-below[unit(n)], last-below[unit(n)]
	}
	l.ranks = make([]extent, last+1)
}

// fill places a section's nodes, and the lanes of the edges among them.
func (l *layout) fill(s section) (inside floor) {
	placed := map[int]bool{}
	for _, n := range s.nodes {
		_, breadth := l.oriented(l.Nodes[n].size())
		l.nodes[n].side = extent{-breadth / 2, breadth / 2}
		l.nodes[n].side = l.nodes[n].side.moved(l.pull([]int{n}, placed))
		inside.take(&l.nodes[n])
		placed[n] = true
	}
	for _, a := range l.arrows {
		if placed[a.from] && placed[a.to] {
			l.addLane(a, &inside)
		}
	}
	return inside
}

// pull returns how far nodes must move to be, on average, in line with their placed parents.
func (l *layout) pull(nodes []int, placed map[int]bool) float64 {
	var sum, count float64
	for _, a := range l.arrows {
		if placed[a.from] && slices.Contains(nodes, a.to) {
			sum, count = sum+l.nodes[a.from].side.middle()-l.nodes[a.to].side.middle(), count+1
		}
	}
	return sum / max(count, 1)
}

func (l *layout) boxAround(s section, inside floor) slot {
	box := inside.bounds()
	if l.Across {
		box.side.low -= titleHeight
	} else {
		box.side.high = max(box.side.high, box.side.low+s.titleWidth())
	}
	box.side = extent{box.side.low - groupPadding, box.side.high + groupPadding}
	return box
}

// addLane gives an edge the nearest free lane, if it passes a rank and has none.
func (l *layout) addLane(a arrow, on *floor) {
	from, to := l.nodes[a.from], l.nodes[a.to]
	key := laneKey{a.from, to.first}
	if to.first-from.first < 2 || l.lanes[key] != nil {
		return
	}
	at := (from.side.middle() + to.side.middle()) / 2
	lane := &slot{from.first + 1, to.first - 1, extent{at, at}}
	if back := on.free(*lane, -1); -back < on.free(*lane, 1) {
		lane.side = lane.side.moved(back)
	}
	on.take(lane)
	l.lanes[key] = lane
}

// spaceRanks makes each rank deep enough for what is in it.
func (l *layout) spaceRanks() {
	depths, gaps := make([]float64, len(l.ranks)), slices.Repeat([]float64{rankGap}, len(l.ranks)+1)
	for n, s := range l.nodes {
		depth, _ := l.oriented(l.Nodes[n].size())
		depths[s.first] = max(depths[s.first], depth)
	}
	for i, box := range l.boxes {
		gaps[box.first], gaps[box.last+1] = groupGap, groupGap
		if l.Across {
			depths[box.first] = max(depths[box.first], l.sections[i].titleWidth())
		}
	}
	for _, a := range l.arrows {
		if a.Label != "" {
			gaps[l.nodes[a.from].first+1] = groupGap
		}
	}
	at := 0.0
	for r, depth := range depths {
		l.ranks[r] = extent{at, at + depth}
		at += depth + gaps[r+1]
	}
}

// oriented turns x and y into distances along and beside the way that edges run, and back.
func (l *layout) oriented(a, b float64) (float64, float64) {
	if l.Across {
		return a, b
	}
	return b, a
}
