package render

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-graphviz"
)

// Past these sizes a layout takes seconds and nobody can read it.
const (
	maxDrawnNodes = 400
	maxDrawnEdges = 1200
	maxLabelWidth = 60
)

// A Graph is a directed graph whose nodes may be boxed in groups.
type Graph struct {
	Title  string
	Groups []Group
	Nodes  []Node // parents first
	Edges  []Edge
	Legend string
	Across bool // lay out left to right, not top to bottom
}

// A Group is a box of nodes, such as a stage.
type Group struct{ ID, Label string }

// A Node is a label with lines of details.
type Node struct {
	ID      string
	Group   string // a Group's ID, or ""
	Label   string
	Details []string
	Tone    Tone
}

// An Edge leads from a parent to a child, each given by its ID.
type Edge struct {
	From, To string
	Label    string
	Wide     bool // a shuffle
}

// A section is a group with the positions of its nodes.
type section struct {
	Group
	nodes []int
}

// sections returns the groups that have nodes, then the nodes outside any group.
func (g *Graph) sections() []section {
	all := make([]section, len(g.Groups)+1)
	position := map[string]int{}
	for i, group := range g.Groups {
		all[i].Group, position[group.ID] = group, i
	}
	for i, node := range g.Nodes {
		at, ok := position[node.Group]
		if !ok {
			at = len(g.Groups)
		}
		all[at].nodes = append(all[at].nodes, i)
	}
	var used []section
	for _, s := range all {
		if len(s.nodes) > 0 {
			used = append(used, s)
		}
	}
	return used
}

// An arrow is an edge between the positions of two nodes.
type arrow struct {
	Edge
	from, to int
}

// arrows returns the edges whose ends both exist.
func (g *Graph) arrows() []arrow {
	position := map[string]int{}
	for i, node := range g.Nodes {
		position[node.ID] = i
	}
	var arrows []arrow
	for _, e := range g.Edges {
		from, hasFrom := position[e.From]
		to, hasTo := position[e.To]
		if hasFrom && hasTo {
			arrows = append(arrows, arrow{e, from, to})
		}
	}
	return arrows
}

// dotText makes text safe inside an HTML-like label, where Graphviz also
// expands backslash sequences such as \N.
func dotText(s string) string {
	return strings.ReplaceAll(htmlText(s), `\`, `\\`) + " " // Graphviz refuses an empty element
}

func shortLabel(s string) string { return clip(oneLine(s), maxLabelWidth) }

// DOT returns the graph in Graphviz's language.
func (g *Graph) DOT() string {
	var b strings.Builder
	b.WriteString("digraph {\n")
	b.WriteString(`  graph [fontname="Arial", fontsize=12, bgcolor="white", pad=0.15, ranksep=0.35, nodesep=0.25, labeljust=l];` + "\n")
	b.WriteString(`  node [fontname="Arial", fontsize=12, shape=box, style="rounded,filled", margin="0.2,0.07", height=0.3];` + "\n")
	b.WriteString(`  edge [fontname="Arial", fontsize=10, color="#555555", arrowsize=0.7];` + "\n")
	if g.Across {
		b.WriteString("  rankdir=LR; ranksep=0.8; nodesep=0.12;\n")
	}
	for i, s := range g.sections() {
		if s.ID != "" {
			fmt.Fprintf(&b, "  subgraph cluster_%d {\n    label=<%s>; style=\"rounded,filled\"; color=\"#bbbbbb\"; fillcolor=\"#fafafa\";\n", i, dotText(s.Label))
		}
		if g.Across {
			slices.Reverse(s.nodes) // Graphviz stacks these from the bottom up
		}
		for _, n := range s.nodes {
			shade := g.Nodes[n].Tone.shade()
			fmt.Fprintf(&b, "    n%d [label=<%s>, fillcolor=%q, color=%q];\n", n, dotLabel(g.Nodes[n]), shade.fill, shade.stroke)
		}
		if s.ID != "" {
			b.WriteString("  }\n")
		}
	}
	for _, a := range g.arrows() {
		var attributes []string
		if a.Wide {
			attributes = append(attributes, fmt.Sprintf("style=dashed, color=%q, fontcolor=%[1]q", Bad.shade().stroke))
		}
		if a.Label != "" {
			attributes = append(attributes, "label=< "+dotText(a.Label)+">")
		}
		fmt.Fprintf(&b, "  n%d -> n%d [%s];\n", a.from, a.to, strings.Join(attributes, ", "))
	}
	return b.String() + "}\n"
}

func dotLabel(n Node) string {
	rows := "<tr><td><b>" + dotText(shortLabel(n.Label)) + "</b></td></tr>"
	for _, detail := range n.Details {
		rows += `<tr><td><font point-size="10" color="#444444">` + dotText(shortLabel(detail)) + "</font></td></tr>"
	}
	return `<table border="0" cellspacing="0" cellpadding="1">` + rows + "</table>"
}

// mermaidText writes as entities the characters that Mermaid would read as
// syntax, Markdown, HTML or mathematics.
func mermaidText(s string) string {
	var b strings.Builder
	for _, r := range cmp.Or(shortLabel(s), " ") {
		if strings.ContainsRune("\"#$%&*:;<>\\_`|", r) {
			fmt.Fprintf(&b, "#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Mermaid returns the graph as a Mermaid flowchart.
func (g *Graph) Mermaid() string {
	var b strings.Builder
	if g.Across {
		b.WriteString("flowchart LR\n")
	} else {
		b.WriteString("flowchart TD\n")
	}
	for i, s := range g.sections() {
		if s.ID != "" {
			fmt.Fprintf(&b, "  subgraph g%d[\"%s\"]\n", i, mermaidText(s.Label))
		}
		for _, n := range s.nodes {
			label := mermaidText(g.Nodes[n].Label)
			for _, detail := range g.Nodes[n].Details {
				label += "<br/>" + mermaidText(detail)
			}
			fmt.Fprintf(&b, "    n%d[\"%s\"]\n", n, label)
			if tone := g.Nodes[n].Tone; tone != Neutral {
				fmt.Fprintf(&b, "    style n%d fill:%s,stroke:%s,color:#000\n", n, tone.shade().fill, tone.shade().stroke)
			}
		}
		if s.ID != "" {
			b.WriteString("  end\n")
		}
	}
	for _, a := range g.arrows() {
		line := "-->"
		if a.Wide {
			line = "-.->"
		}
		if a.Label != "" {
			line += `|"` + mermaidText(a.Label) + `"|`
		}
		fmt.Fprintf(&b, "  n%d %s n%d\n", a.from, line, a.to)
	}
	return b.String()
}

// SVG returns the graph laid out by Graphviz, or a picture of why it cannot be.
func (g *Graph) SVG() string {
	if len(g.Nodes) > maxDrawnNodes || len(g.Edges) > maxDrawnEdges {
		return messageSVG(fmt.Sprintf("%d nodes and %d edges are too many to draw (at most %d and %d): print the graph, or use its DOT()",
			len(g.Nodes), len(g.Edges), maxDrawnNodes, maxDrawnEdges))
	}
	svg, err := layOut(g.DOT())
	if err != nil {
		return messageSVG("cannot lay out the graph: " + err.Error())
	}
	return svg
}

// graphvizLock guards the one WebAssembly instance that go-graphviz has.
var graphvizLock sync.Mutex

func layOut(dot string) (svg string, err error) {
	graphvizLock.Lock()
	defer graphvizLock.Unlock()
	ctx := context.Background()
	engine, err := graphviz.New(ctx)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	graph, err := graphviz.ParseBytes([]byte(dot))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, graph.Close()) }()
	var out bytes.Buffer
	err = engine.Render(ctx, graph, graphviz.SVG, &out)
	return svgElement(out.String()), err
}

// HTML returns the picture, on its own white ground so that any theme suits it.
func (g *Graph) HTML() string {
	return framedHTML(g.Title, imageHTML(g.SVG(), cmp.Or(g.Title, "graph")), g.Legend)
}
