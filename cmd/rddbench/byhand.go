package main

// These are the workloads as a careful Go programmer would write them with the
// standard library: each thread takes a range of the file, reads it in large
// blocks, and keeps its own partial result.

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

func inParallel(threads int, work func(thread int)) {
	var wg sync.WaitGroup
	for t := range threads {
		wg.Go(func() { work(t) })
	}
	wg.Wait()
}

// eachRange gives every thread a part of the file that holds whole lines.
func eachRange(path string, threads int, read func(thread int, r io.Reader) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	starts := make([]int64, threads+1)
	for t := 1; t <= threads; t++ {
		at := size * int64(t) / int64(threads)
		rest, _ := bufio.NewReader(io.NewSectionReader(f, at, size-at)).ReadBytes('\n') // the last has none
		starts[t] = at + int64(len(rest))
	}
	errs := make([]error, threads)
	inParallel(threads, func(t int) { errs[t] = read(t, io.NewSectionReader(f, starts[t], starts[t+1]-starts[t])) })
	return errors.Join(errs...)
}

// eachBlock passes on a thread's lines, many at a time, in a buffer that it reuses.
func eachBlock(r io.Reader, use func(lines []byte)) error {
	blocks := bufio.NewScanner(r)
	blocks.Buffer(make([]byte, 256<<10), 256<<10)
	blocks.Split(func(data []byte, _ bool) (int, []byte, error) {
		if n := bytes.LastIndexByte(data, '\n') + 1; n > 0 {
			return n, data[:n], nil
		}
		return 0, nil, nil
	})
	for blocks.Scan() {
		use(blocks.Bytes())
	}
	return blocks.Err()
}

// foldLines returns each thread's state after it has seen its lines.
func foldLines[S any](path string, threads int, start func() S, add func(state *S, line string)) ([]S, error) {
	states := make([]S, threads)
	err := eachRange(path, threads, func(t int, r io.Reader) error {
		state := start()
		defer func() { states[t] = state }()
		return eachBlock(r, func(lines []byte) {
			for line := range strings.Lines(string(lines)) {
				add(&state, line[:len(line)-1])
			}
		})
	})
	return states, err
}

// roomFor returns a start for foldLines: a slice with room for a thread's lines, if they take lineBytes or more.
func roomFor[T any](path string, threads int, lineBytes int64) func() []T {
	return func() []T {
		info, err := os.Stat(path)
		if err != nil {
			return nil // reading will fail too
		}
		return make([]T, 0, info.Size()/lineBytes/int64(threads))
	}
}

func newMap[K comparable, V any]() map[K]V { return map[K]V{} }

type number interface{ int | float64 }

func sumOfSquares[K comparable, V number](totals map[K]V) string {
	var sum V
	for _, x := range totals {
		sum += x * x
	}
	return fmt.Sprint(sum)
}

// totals sums by a string key. Assigning to a map's entry would store the key
// again, and so pin every block of the file.
type totals[V number] map[string]*V

func newTotals[V number]() totals[V] { return totals[V]{} }

func (t totals[V]) add(key string, value V) {
	total := t[key]
	if total == nil {
		total = new(V)
		t[strings.Clone(key)] = total
	}
	*total += value
}

func mergedTotals[V number](parts []totals[V]) map[string]V {
	all := make(map[string]V, len(parts[0]))
	for _, part := range parts {
		for key, total := range part {
			all[key] += *total
		}
	}
	return all
}

// atoi ignores errors, since the input is ours and the answers are compared.
func atoi(s string) int {
	n, _ := strconv.Atoi(s)
	return n
}

func filterByHand(threads int) (string, error) {
	var total atomic.Int64
	err := eachRange("log.txt", threads, func(_ int, r io.Reader) error {
		return eachBlock(r, func(lines []byte) {
			var n int64
			for line := range bytes.Lines(lines) {
				if bytes.Contains(line, []byte("ERROR")) {
					n++
				}
			}
			total.Add(n)
		})
	})
	return fmt.Sprint(total.Load()), err
}

func wordsByHand(threads int) (string, error) {
	counts, err := foldLines("words.txt", threads, newTotals[int], func(counts *totals[int], line string) {
		for word := range strings.FieldsSeq(line) {
			counts.add(word, 1)
		}
	})
	return sumOfSquares(mergedTotals(counts)), err
}

func sumByHand(threads int) (string, error) {
	sums, err := foldLines("sales.txt", threads, newTotals[int], func(sums *totals[int], line string) {
		fields := strings.Split(line, ",")
		sums.add(fields[1], atoi(fields[2]))
	})
	return sumOfSquares(mergedTotals(sums)), err
}

func csvByHand(threads int) (string, error) {
	sums := make([]totals[float64], threads)
	err := eachRange("sales.csv", threads, func(t int, r io.Reader) error {
		sums[t] = totals[float64]{}
		rows := csv.NewReader(bufio.NewReaderSize(r, 256<<10))
		rows.ReuseRecord = true
		for header := t == 0; ; header = false {
			row, err := rows.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			} else if header {
				continue
			}
			_, badID := strconv.Atoi(row[0])
			quantity, badQuantity := strconv.Atoi(row[2])
			price, badPrice := strconv.ParseFloat(row[3], 64)
			if err := cmp.Or(badID, badQuantity, badPrice); err != nil {
				return err
			}
			sums[t].add(row[1], float64(quantity)*price)
		}
	})
	return sumOfSquares(mergedTotals(sums)), err
}

func joinByHand(threads int) (string, error) {
	parts, err := foldLines("customers.txt", threads, newMap[int, string], func(regions *map[int]string, line string) {
		id, rest, _ := strings.Cut(line, ",")
		_, region, _ := strings.Cut(rest, ",")
		(*regions)[atoi(id)] = region
	})
	if err != nil {
		return "", err
	}
	regions := parts[0]
	for _, part := range parts[1:] {
		maps.Copy(regions, part)
	}
	sums, err := foldLines("orders.txt", threads, newTotals[int], func(sums *totals[int], line string) {
		_, rest, _ := strings.Cut(line, ",")
		customer, amount, _ := strings.Cut(rest, ",")
		if region, ok := regions[atoi(customer)]; ok {
			sums.add(region, atoi(amount))
		}
	})
	var answer strings.Builder
	all := mergedTotals(sums)
	for _, region := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintln(&answer, region, all[region])
	}
	return answer.String(), err
}

func sortByHand(threads int) (string, error) {
	type pair struct{ key, value int }
	runs, err := foldLines("pairs.txt", threads, roomFor[pair]("pairs.txt", threads, 16), func(run *[]pair, line string) {
		key, value, _ := strings.Cut(line, ",")
		*run = append(*run, pair{atoi(key), atoi(value)})
	})
	inParallel(threads, func(t int) { slices.SortFunc(runs[t], func(a, b pair) int { return cmp.Compare(a.key, b.key) }) })
	var hash uint32
	for {
		least := -1
		for t, run := range runs {
			if len(run) > 0 && (least < 0 || run[0].key < runs[least][0].key) {
				least = t
			}
		}
		if least < 0 {
			return fmt.Sprint(hash), err
		}
		hash = hash*31 + uint32(runs[least][0].key)
		runs[least] = runs[least][1:]
	}
}

const dimensions = 10

func logisticByHand(threads int) (string, error) {
	type vector [dimensions]float64
	type point struct {
		y float64
		x vector
	}
	parts, err := foldLines("points.txt", threads, roomFor[point]("points.txt", threads, 72), func(points *[]point, line string) {
		var p point
		field, line, _ := strings.Cut(line, " ")
		p.y, _ = strconv.ParseFloat(field, 64)
		for i := range p.x {
			field, line, _ = strings.Cut(line, " ")
			p.x[i], _ = strconv.ParseFloat(field, 64)
		}
		*points = append(*points, p)
	})
	n := 0
	for _, points := range parts {
		n += len(points)
	}
	var w vector
	for range 20 {
		gradients := make([]vector, threads)
		inParallel(threads, func(t int) {
			var gradient vector
			for j := range parts[t] {
				p, dot := &parts[t][j], 0.0
				for i := range p.x {
					dot += w[i] * p.x[i]
				}
				scale := (1/(1+math.Exp(-p.y*dot)) - 1) * p.y
				for i := range p.x {
					gradient[i] += scale * p.x[i]
				}
			}
			gradients[t] = gradient
		})
		for _, gradient := range gradients {
			for i := range w {
				w[i] -= gradient[i] / float64(n)
			}
		}
	}
	return strings.Trim(fmt.Sprint(w), "[]"), err
}

// pageRankByHand indexes slices by page, which the other systems cannot know to do.
func pageRankByHand(threads int) (string, error) {
	type edge struct{ from, to int32 }
	parts, err := foldLines("edges.txt", threads, roomFor[edge]("edges.txt", threads, 10), func(edges *[]edge, line string) {
		from, to, _ := strings.Cut(line, " ")
		*edges = append(*edges, edge{int32(atoi(from)), int32(atoi(to))})
	})
	edges, pages := slices.Concat(parts...), int32(0)
	for _, e := range edges {
		pages = max(pages, e.from+1, e.to+1)
	}
	links := make([][]int32, pages)
	for _, e := range edges {
		links[e.from] = append(links[e.from], e.to)
	}
	// As in a join, a page that nothing ranked links to has no rank: here, 0.
	ranks := slices.Repeat([]float64{1}, int(pages))
	for range 10 {
		sums := make([][]float64, threads)
		inParallel(threads, func(t int) {
			sum := make([]float64, pages)
			for page := t * len(links) / threads; page < (t+1)*len(links)/threads; page++ {
				for _, target := range links[page] {
					sum[target] += ranks[page] / float64(len(links[page]))
				}
			}
			sums[t] = sum
		})
		for page := range ranks {
			ranks[page] = 0
			for _, sum := range sums {
				ranks[page] += sum[page]
			}
			if ranks[page] > 0 {
				ranks[page] = 0.15 + 0.85*ranks[page]
			}
		}
	}
	var squares float64
	for _, rank := range ranks {
		squares += rank * rank
	}
	return fmt.Sprint(squares), err
}
