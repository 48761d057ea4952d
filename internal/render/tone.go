package render

// A Tone is the state that a node or a bar is coloured to show.
type Tone int

// The tones, with what a lineage uses them for.
const (
	Neutral Tone = iota
	Good         // green: stored
	Pending      // amber: marked for the cache
	Bad          // red: lost or failed
	Faded        // grey: skipped
)

// A shade is a colour as each medium needs it.
type shade struct {
	terminal     ansi
	fill, stroke string
}

func (t Tone) shade() shade {
	switch t {
	case Good:
		return shade{green, "#d9f2df", "#2e9e50"}
	case Pending:
		return shade{yellow, "#fff1cc", "#d99a00"}
	case Bad:
		return shade{red, "#fde0dd", "#d1433b"}
	case Faded:
		return shade{dim, "#eeeeee", "#999999"}
	}
	return shade{"", "#e3eefb", "#4285c9"}
}

// seriesTones tell series apart. None is red, which is kept for failure.
var seriesTones = [...]struct {
	terminal ansi
	rgb      uint32
}{{blue, 0x4285c9}, {yellow, 0xe69f00}, {green, 0x2e9e73}, {magenta, 0xb069b8}, {cyan, 0x56c4d9}, {"", 0x8c7b6b}}
