package main

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"container/heap"
	"encoding/gob"
	"encoding/xml"
	"fmt"
	"hash/fnv"
	"math"
	"math/big"
	"math/rand/v2"
	"regexp"
	"sort"
	"strings"
	"unicode"
)

type Edge struct {
	From, To string
	Cost     float64 `xml:"cost,attr"`
}

type queue []Edge

func (q queue) Len() int           { return len(q) }
func (q queue) Less(i, j int) bool { return q[i].Cost < q[j].Cost }
func (q queue) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *queue) Push(x any)        { *q = append(*q, x.(Edge)) }
func (q *queue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

type countingWriter struct {
	bytes.Buffer
	writes int
}

func (w *countingWriter) Write(p []byte) (int, error) {
	w.writes++
	return w.Buffer.Write(p)
}

var line = regexp.MustCompile(`^(\w+) -> (\w+)$`)

func shortest(edges []Edge, start string) map[string]float64 {
	best := map[string]float64{}
	for open := (&queue{{To: start}}); open.Len() > 0; {
		at := heap.Pop(open).(Edge)
		if _, seen := best[at.To]; seen {
			continue
		}
		best[at.To] = math.Round(at.Cost*100) / 100
		for _, e := range edges {
			if e.From == at.To {
				heap.Push(open, Edge{e.From, e.To, at.Cost + e.Cost})
			}
		}
	}
	return best
}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	var packed countingWriter
	zipper := gzip.NewWriter(&packed)
	for range 30 {
		fmt.Fprintf(zipper, "%c -> %c\n", 'a'+random.IntN(8), 'a'+random.IntN(8))
	}
	zipper.Close()
	unzipper, _ := gzip.NewReader(&packed)
	var edges []Edge
	for scanner := bufio.NewScanner(unzipper); scanner.Scan(); {
		if m := line.FindStringSubmatch(strings.Map(unicode.ToUpper, scanner.Text())); m != nil {
			edges = append(edges, Edge{m[1], m[2], float64(random.IntN(900)) / 100})
		}
	}
	fmt.Println(packed.writes > 0, shortest(edges, edges[0].From))
	sort.Sort(sort.Reverse(queue(edges)))
	var wire bytes.Buffer
	var back []Edge
	fmt.Println(gob.NewEncoder(&wire).Encode(edges), gob.NewDecoder(&wire).Decode(&back))
	text, err := xml.Marshal(back[:2])
	digest := fnv.New32a()
	digest.Write(text)
	product := big.NewInt(1)
	for i := range int64(25) {
		product.Mul(product, big.NewInt(i+1))
	}
	fmt.Println(string(text), err, digest.Sum32(), product)
}
