package csvfile

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/rddsh/rddsh/internal/files/cell"
	"github.com/rddsh/rddsh/internal/files/record"
	"github.com/rddsh/rddsh/internal/files/scan"
	"github.com/rddsh/rddsh/internal/files/text"
)

// A layout is what has been settled about one file, for all of its splits.
type layout struct {
	empty     bool
	separator string
	headLines int   // down to the end of the header
	dataStart int64 // the offset of that end, in a file that can be split
	names     []string
	padded    bool // a space follows each separator
	quotesAll bool // so "" says no more than an empty cell does
	warnings  []string

	fields  []record.Field // nil when rows are read as maps
	columns []int          // of each field, or -1

	styles scan.Memo[int, cell.Style] // by field

	mu      sync.Mutex
	quoting []quoting // by offset
}

// quoting records whether a line starts inside a quoted cell.
type quoting struct {
	offset int64
	inside bool
}

// insideQuotes tells whether the line at offset continues a quoted cell. It
// follows the quotes from the nearest earlier line for which that is known, so
// the splits of a file share one quick pass.
func (l *layout) insideQuotes(f *text.File, offset int64) (bool, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	i, known := slices.BinarySearchFunc(l.quoting, offset, func(q quoting, offset int64) int { return int(q.offset - offset) })
	if known {
		return l.quoting[i].inside, nil
	}
	q := quoting{offset: l.dataStart}
	if i > 0 {
		q = l.quoting[i-1]
	}
	blocks := f.PeekBlocks(q.offset, offset)
	for {
		block, err := blocks.Next()
		if err != nil {
			return false, err
		}
		if block == "" {
			l.quoting = slices.Insert(l.quoting, i, quoting{offset, q.inside})
			return q.inside, nil
		}
		q.inside = endsInQuotes(block, l.separator, q.inside)
	}
}

// rowsFromTop returns the rows below the header in blocks that start at the top of the file.
func (l *layout) rowsFromTop(blocks *text.Blocks) (r *rows, err error) {
	r = newRows(blocks, l.separator)
	for range l.headLines {
		if r.rest == "" {
			if r.rest, err = blocks.Next(); err != nil {
				return nil, err
			}
		}
		_, r.rest = text.CutLine(r.rest)
	}
	return r, nil
}

// rowsOf returns the rows that start in a split.
func (l *layout) rowsOf(f *text.File, split scan.Split) (*rows, error) {
	start, end, err := f.Bounds(split)
	if err != nil {
		return nil, err
	}
	end = max(end, l.dataStart)
	if split.Start == 0 {
		return l.rowsFromTop(f.Blocks(0, end))
	}
	start = max(start, l.dataStart)
	r := newRows(f.Blocks(start, end), l.separator)
	if start == end {
		return r, nil
	}
	inside, err := l.insideQuotes(f, start)
	if inside {
		err = r.skipOpenRow()
	}
	return r, err
}

// patience is how many ambiguous values a column may show before its style is
// taken from the other columns, or from custom.
const patience = 1000

// style settles a field's style by the first value in its column that can be
// read only one way. Failing that, it goes by the other columns of its kind.
func (l *layout) style(f *text.File, field int) (cell.Style, error) {
	return l.styles.Get(field, func() (cell.Style, error) {
		judge, alike := cell.NumberStyle, isNumber
		if isTime(l.fields[field].Type) {
			judge, alike = cell.DateStyle, isTime
		}
		var others []int
		for i, other := range l.fields {
			if i != field && l.columns[i] >= 0 && alike(other.Type) {
				others = append(others, l.columns[i])
			}
		}
		r, err := l.rowsFromTop(f.PeekBlocks(0, scan.ToEnd))
		if err != nil {
			return 0, err
		}
		e := evidence{judge: judge, column: l.columns[field], others: others}
		e.pointIsUsual = l.separator != ";" && isFloat(l.fields[field].Type)
		for e.own == cell.Unsettled && (e.ambiguous < patience || e.fallback() == cell.Unsettled) {
			if ok, err := r.next(); err != nil {
				return 0, err
			} else if !ok {
				break
			}
			if !r.malformed && len(r.cells) >= len(l.names) && extent(r.cells) <= len(l.names) {
				e.add(r.cells)
			}
		}
		if e.own != cell.Unsettled {
			return e.own, nil
		}
		return e.fallback(), nil
	})
}

// evidence is what the rows so far say about the style of one column.
type evidence struct {
	judge        func(string) (only cell.Style, ambiguous bool)
	column       int
	others       []int
	pointIsUsual bool // 1.234 needs no further proof

	own       cell.Style
	elsewhere []cell.Style
	ambiguous int
}

func (e *evidence) add(cells []string) {
	value := strings.TrimSpace(cells[e.column])
	var ambiguous bool
	if e.own, ambiguous = e.judge(value); ambiguous {
		e.ambiguous++
		e.pointIsUsual = e.pointIsUsual && !strings.Contains(value, ",")
	}
	for _, c := range e.others {
		if style, _ := e.judge(strings.TrimSpace(cells[c])); style != cell.Unsettled && !slices.Contains(e.elsewhere, style) {
			e.elsewhere = append(e.elsewhere, style)
		}
	}
}

func (e *evidence) fallback() cell.Style {
	switch {
	case len(e.elsewhere) == 1:
		return e.elsewhere[0]
	case len(e.elsewhere) == 0 && e.pointIsUsual:
		return cell.DecimalPoint
	}
	return cell.Unsettled
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func nullable(t reflect.Type) bool { return t.Kind() == reflect.Pointer }
func isTime(t reflect.Type) bool   { return record.IsTime(pointee(t)) }
func isFloat(t reflect.Type) bool  { return reflect.Zero(pointee(t)).CanFloat() }

func isNumber(t reflect.Type) bool {
	zero := reflect.Zero(pointee(t))
	return (zero.CanInt() || zero.CanUint() || zero.CanFloat()) && !record.IsDuration(zero.Type())
}
