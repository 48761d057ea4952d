package main

import "embed"

// scripts holds each workload as NAME.rdd, and the same for the other systems.
//
//go:embed workloads
var scripts embed.FS

// A workload is one job. Every system prints its answer as the same words and numbers.
type workload struct {
	name   string
	inputs []input
	byHand func(threads int) (answer string, err error)
}

func allWorkloads() []workload {
	return []workload{
		{"filter", []input{{"log.txt", 6_000_000, logLines}}, filterByHand},
		{"words", []input{{"words.txt", 2_400_000, wordLines}}, wordsByHand},
		{"sum", []input{{"sales.txt", 5_000_000, saleLines}}, sumByHand},
		{"join", []input{{"orders.txt", 5_000_000, orderLines}, {"customers.txt", 500_000, customerLines}}, joinByHand},
		{"sort", []input{{"pairs.txt", 5_000_000, pairLines}}, sortByHand},
		{"logistic", []input{{"points.txt", 1_000_000, pointLines}}, logisticByHand},
		{"pagerank", []input{{"edges.txt", 2_000_000, edgeLines}}, pageRankByHand},
		{"csv", []input{{"sales.csv", 5_000_000, csvLines}}, csvByHand},
	}
}
