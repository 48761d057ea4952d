package rdd

import (
	"fmt"
	"slices"

	"github.com/rddsh/rddsh/internal/render"
	"github.com/rddsh/rddsh/viz"
)

// PartitionSizes are the numbers of records in an RDD's partitions. They print as bars.
type PartitionSizes []int

// PartitionSizes counts the records of each partition, to show skew. It is an action.
func (r *RDD) PartitionSizes() PartitionSizes { return r.action("PartitionSizes").partitionSizes(r) }

// skewFactor is how many times the mean of the others a partition must hold to be called skewed.
const skewFactor = 4

// skew returns the largest partition, and whether it is far larger than the rest.
func (sizes PartitionSizes) skew() (largest int, skewed bool) {
	most := slices.Max(sizes)
	return slices.Index(sizes, most), len(sizes) > 1 && most > 1 && most*(len(sizes)-1) >= skewFactor*(sumOf(sizes)-most)
}

func (sizes PartitionSizes) String() string { return sizes.View().String() }

// View returns a bar for each partition. Where they are many, a bar stands for
// the largest of several neighbours, so that skew still shows.
func (sizes PartitionSizes) View() viz.View {
	if len(sizes) == 0 {
		return render.Plain("no partitions")
	}
	largest, skewed := sizes.skew()
	total, width := sumOf(sizes), (len(sizes)+maxRows-1)/maxRows
	bars := &render.Bars{Title: "Records in each partition", Footer: counted(total, "record") + " in " + counted(len(sizes), "partition")}
	if width > 1 {
		bars.Title = fmt.Sprintf("Records in the largest of every %d partitions", width)
	}
	if len(sizes) > 1 && total > 0 {
		bars.Footer += fmt.Sprintf("; the largest, %d, holds %.1f times the mean", largest, float64(sizes[largest])*float64(len(sizes))/float64(total))
	}
	for first := 0; first < len(sizes); first += width {
		end := min(first+width, len(sizes))
		most := slices.Max(sizes[first:end])
		bar := render.BarItem{Label: numberSpan(first, end-1), Value: float64(most), Note: commas(most)}
		if skewed && most == sizes[largest] {
			bar.Tone = render.Bad
		}
		bars.Items = append(bars.Items, bar)
	}
	return bars
}
