package render

import (
	"cmp"
	"fmt"
	"unicode/utf8"

	"gonum.org/v1/plot/font"
)

// Sizes in pixels.
const (
	labelSize, detailSize = 14, 12
	lineHeight            = 17
	nodePadding           = 8
	arrowLength           = 8
	pictureMargin         = 8
)

// textWidth allows for bold, and for a viewer's font being a little wider.
func textWidth(text string, size font.Length) float64 {
	face := font.DefaultCache.Lookup(sans, size)
	wide := max(widthOf(text)-utf8.RuneCountInString(text), 0) // letters that the font lacks
	return 1.1*float64(face.Width(text)) + float64(wide)*float64(size)/2
}

func (n Node) size() (width, height float64) {
	width = textWidth(shortLabel(n.Label), labelSize)
	for _, detail := range n.Details {
		width = max(width, textWidth(shortLabel(detail), detailSize))
	}
	return width + 2*nodePadding, float64(1+len(n.Details))*lineHeight + nodePadding
}

func (s section) titleWidth() float64 { return textWidth(shortLabel(s.Label), labelSize) }

// HTML returns the picture, on its own white ground so that any theme suits it.
func (g *Graph) HTML() string {
	return framedHTML(g.Title, imageHTML(g.SVG(), cmp.Or(g.Title, "graph")), g.Legend)
}

// SVG draws groups, then edges, then nodes.
func (g *Graph) SVG() string {
	l := g.layOut()
	d := drawing{layout: l, whole: l.boxAlong(slot{last: len(l.ranks) - 1})}
	for i, s := range l.sections {
		if s.ID != "" {
			x, y, _ := d.frame(l.boxAlong(l.boxes[i]), l.boxes[i].side, shade{fill: "#fafafa", stroke: "#bbbbbb"})
			d.styledText(x+groupPadding, y+titleHeight, "start", shortLabel(s.Label), labelSize, "")
		}
	}
	for _, a := range l.arrows {
		d.edge(a)
	}
	for n, node := range g.Nodes {
		x, y, width := d.frame(l.nodeAlong(n), l.nodes[n].side, node.Tone.shade())
		d.styledText(x+width/2, y+lineHeight, "middle", shortLabel(node.Label), labelSize, ` font-weight="bold"`)
		for i, detail := range node.Details {
			d.styledText(x+width/2, y+float64(i+2)*lineHeight, "middle", shortLabel(detail), detailSize, "")
		}
	}
	return d.svg(l.oriented(d.whole.size()+2*pictureMargin, l.side.size()+2*pictureMargin))
}

// boxAlong returns how far a group's box reaches along the way that edges run.
func (l *layout) boxAlong(box slot) extent {
	along := extent{l.ranks[box.first].low - groupPadding, l.ranks[box.last].high + groupPadding}
	if !l.Across {
		along.low -= titleHeight
	}
	return along
}

func (l *layout) nodeAlong(n int) extent {
	if l.Across {
		return l.ranks[l.nodes[n].first]
	}
	_, height := l.Nodes[n].size()
	return extent{-height / 2, height / 2}.moved(l.ranks[l.nodes[n].first].middle())
}

// A drawing is a layout being put on a canvas.
type drawing struct {
	canvas
	*layout
	whole extent // along the way that edges run
}

func (d *drawing) xy(along, side float64) (x, y float64) {
	return d.oriented(along-d.whole.low+pictureMargin, side-d.side.low+pictureMargin)
}

func (d *drawing) point(along, side float64) string {
	x, y := d.xy(along, side)
	return fmt.Sprintf(" %.1f,%.1f", x, y)
}

func (d *drawing) frame(along, side extent, colors shade) (x, y, width float64) {
	x, y = d.xy(along.low, side.low)
	width, height := d.oriented(along.size(), side.size())
	fmt.Fprintf(&d.elements, `<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" rx="8" fill="%s" stroke="%s"/>`+"\n",
		x, y, width, height, colors.fill, colors.stroke)
	return x, y, width
}

func (d *drawing) edge(a arrow) {
	color, dashes := "#555555", "none"
	if a.Wide {
		color, dashes = Bad.shade().stroke, "5,3"
	}
	from, to := d.nodes[a.from], d.nodes[a.to]
	next, previous := to.side.middle(), from.side.middle() // where it heads, and where it comes from
	lane := d.lanes[laneKey{a.from, to.first}]
	if lane != nil {
		next, previous = lane.side.low, lane.side.low
	}
	leaves, arrives := port(from.side, next), port(to.side, previous)
	if a.Label != "" {
		d.label(a, leaves, next, color)
	}

	along, side := d.ranks[from.first].high, leaves
	path := "M" + d.point(d.nodeAlong(a.from).high, side) + " L" + d.point(along, side)
	bendTo := func(nextAlong, nextSide float64) {
		half := (along + nextAlong) / 2
		path += " C" + d.point(half, side) + d.point(half, nextSide) + d.point(nextAlong, nextSide)
	}
	if lane != nil {
		bendTo(d.ranks[lane.first].low, lane.side.low)
		along, side = d.ranks[lane.last].high, lane.side.low
		path += " L" + d.point(along, side)
	}
	bendTo(d.ranks[to.first].low-arrowLength, arrives)
	tip := d.nodeAlong(a.to).low
	base := tip - arrowLength
	fmt.Fprintf(&d.elements, `<path d="%s L%s" fill="none" stroke="%s" stroke-dasharray="%s"/><polygon points="%s" fill="%[3]s"/>`+"\n",
		path, d.point(base, arrives), color, dashes, d.point(tip, arrives)+d.point(base, arrives-3)+d.point(base, arrives+3))
}

// label names an edge that bends from one side position to another, just above the bend's middle.
func (d *drawing) label(a arrow, from, to float64, color string) {
	anchor, offset := "start", 6.0
	if to < from-1 {
		anchor, offset = "end", -6
	}
	x, y := d.xy(d.ranks[d.nodes[a.from].first].high+groupGap/2-arrowLength, (from+to)/2+offset)
	d.styledText(x, y, anchor, shortLabel(a.Label), detailSize, ` fill="`+color+`"`)
}

// port returns where an edge meets a node: a little off its middle, towards the edge's other end.
func port(node extent, towards float64) float64 {
	reach := node.size() / 3
	return node.middle() + max(-reach, min((towards-node.middle())/8, reach))
}
