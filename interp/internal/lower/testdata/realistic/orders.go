package main

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"text/template"
	"time"
)

const input = `id,city,day,amount
1,Oslo,2024-01-03,12.50
2,"Lima, PE",2024-02-11,7.25
3,Oslo,2024-02-29,x
4,Oslo,2024-03-01,100
`

type Cents int64

func (c Cents) String() string               { return fmt.Sprintf("%d.%02d", c/100, c%100) }
func (c Cents) MarshalJSON() ([]byte, error) { return []byte(c.String()), nil }

type Quarter int

func (q Quarter) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "Q%d", q), nil }

type Stamp struct{ time.Time }

type Order struct {
	ID     int    `json:"id"`
	City   string `json:"city,omitempty"`
	Day    Stamp
	Amount Cents
	note   string
}

func (o Order) Quarter() Quarter { return Quarter((o.Day.Month()-1)/3 + 1) }

type rowError struct {
	line int
	err  error
}

func (e *rowError) Error() string { return fmt.Sprintf("line %d: %v", e.line, e.err) }
func (e *rowError) Unwrap() error { return e.err }

func parse(r io.Reader) (orders []Order, err error) {
	rows, err := csv.NewReader(r).ReadAll()
	for i, row := range rows[1:] {
		var o Order
		o.ID, _ = strconv.Atoi(row[0])
		o.Day.Time, _ = time.Parse(time.DateOnly, row[2])
		amount, bad := strconv.ParseFloat(row[3], 64)
		if bad != nil {
			err = errors.Join(err, &rowError{i + 2, bad})
			continue
		}
		o.City, o.Amount = row[1], Cents(amount*100+0.5)
		orders = append(orders, o)
	}
	return orders, err
}

func groupBy[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		groups[key(item)] = append(groups[key(item)], item)
	}
	return groups
}

func main() {
	orders, err := parse(strings.NewReader(input))
	var bad *rowError
	fmt.Println(err, errors.As(err, &bad), bad.line, errors.Is(err, strconv.ErrSyntax))
	slices.SortStableFunc(orders, func(a, b Order) int { return cmp.Or(cmp.Compare(a.City, b.City), -cmp.Compare(a.Amount, b.Amount)) })
	fmt.Printf("%+v\n", orders[0])
	w := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	byCity := groupBy(orders, func(o Order) string { return o.City })
	for _, city := range slices.Sorted(maps.Keys(byCity)) {
		var total Cents
		for _, o := range byCity[city] {
			total += o.Amount
		}
		fmt.Fprintf(w, "%s\t%v\t%d\n", city, total, total)
	}
	w.Flush()
	json.NewEncoder(os.Stdout).Encode(groupBy(orders, Order.Quarter))
	var back struct {
		Orders []struct {
			Day Stamp
			ID  *int
		}
		Rest map[string]any
	}
	fmt.Println(json.Unmarshal([]byte(`{"orders":[{"id":4,"Day":"2024-03-01T00:00:00Z"}],"rest":{"a":[1,null]}}`), &back))
	fmt.Println(*back.Orders[0].ID, back.Orders[0].Day.Weekday(), back.Rest)
	template.Must(template.New("").Parse("{{range .}}{{.ID}}:{{.Quarter}}:{{.Amount}} {{end}}\n")).Execute(os.Stdout, orders)
}
