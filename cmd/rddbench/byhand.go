package main

// These are the workloads as a careful Go programmer would write them with the
// standard library: each thread takes a range of the file, reads it in large
// blocks with no allocation per line, and keeps its own partial result.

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

// foldLines returns each thread's state after it has seen its lines.
func foldLines[S any](path string, threads int, start func() S, add func(state *S, line string)) ([]S, error) {
	states := make([]S, threads)
	err := eachRange(path, threads, func(t int, r io.Reader) error {
		state := start()
		blocks := bufio.NewScanner(r)
		blocks.Buffer(make([]byte, 256<<10), 256<<10)
		blocks.Split(func(data []byte, _ bool) (int, []byte, error) {
			if n := bytes.LastIndexByte(data, '\n') + 1; n > 0 {
				return n, data[:n], nil
			}
			return 0, nil, nil
		})
		for blocks.Scan() {
			for line := range strings.Lines(blocks.Text()) {
				add(&state, line[:len(line)-1])
			}
		}
		states[t] = state
		return blocks.Err()
	})
	return states, err
}

func zero[T any]() (value T) { return value }

func newMap[K comparable, V any]() map[K]V { return map[K]V{} }

type number interface{ int | float64 }

func merged[K comparable, V number](parts []map[K]V) map[K]V {
	for _, part := range parts[1:] {
		for key, value := range part {
			parts[0][key] += value
		}
	}
	return parts[0]
}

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
	counts, err := foldLines("log.txt", threads, zero[int], func(n *int, line string) {
		if strings.Contains(line, "ERROR") {
			*n++
		}
	})
	total := 0
	for _, n := range counts {
		total += n
	}
	return fmt.Sprint(total), err
}

func wordsByHand(threads int) (string, error) {
	counts, err := foldLines("words.txt", threads, newTotals[int], func(counts *totals[int], line string) {
		for _, word := range strings.Fields(line) {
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
		fields := strings.Split(line, ",")
		(*regions)[atoi(fields[0])] = fields[2]
	})
	if err != nil {
		return "", err
	}
	regions := parts[0]
	for _, part := range parts[1:] {
		maps.Copy(regions, part)
	}
	sums, err := foldLines("orders.txt", threads, newTotals[int], func(sums *totals[int], line string) {
		fields := strings.Split(line, ",")
		if region, ok := regions[atoi(fields[1])]; ok {
			sums.add(region, atoi(fields[2]))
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
	runs, err := foldLines("pairs.txt", threads, zero[[]pair], func(run *[]pair, line string) {
		fields := strings.Split(line, ",")
		*run = append(*run, pair{atoi(fields[0]), atoi(fields[1])})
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
	parts, err := foldLines("points.txt", threads, zero[[]point], func(points *[]point, line string) {
		var p point
		fields := strings.Fields(line)
		p.y, _ = strconv.ParseFloat(fields[0], 64)
		for i := range p.x {
			p.x[i], _ = strconv.ParseFloat(fields[i+1], 64)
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

// pageRankByHand keys by page, as the other systems do: it does not count on
// pages being numbered from zero.
func pageRankByHand(threads int) (string, error) {
	parts, err := foldLines("edges.txt", threads, newMap[int, []int], func(links *map[int][]int, line string) {
		fields := strings.Fields(line)
		from := atoi(fields[0])
		(*links)[from] = append((*links)[from], atoi(fields[1]))
	})
	links := parts[0]
	for _, part := range parts[1:] {
		for from, targets := range part {
			links[from] = append(links[from], targets...)
		}
	}
	type page struct {
		id      int
		targets []int
	}
	pages, ranks := make([]page, 0, len(links)), make(map[int]float64, len(links))
	for id, targets := range links {
		pages, ranks[id] = append(pages, page{id, targets}), 1
	}
	for range 10 {
		sums := make([]map[int]float64, threads)
		inParallel(threads, func(t int) {
			sum := make(map[int]float64, len(ranks))
			for _, p := range pages[t*len(pages)/threads : (t+1)*len(pages)/threads] {
				if rank, ok := ranks[p.id]; ok {
					for _, target := range p.targets {
						sum[target] += rank / float64(len(p.targets))
					}
				}
			}
			sums[t] = sum
		})
		ranks = merged(sums)
		for id, sum := range ranks {
			ranks[id] = 0.15 + 0.85*sum
		}
	}
	return sumOfSquares(ranks), err
}
