package engine

import "slices"

// PreferredLocations returns the hosts that would compute a partition best, by
// Spark's rule: where it is stored, else where the RDD asks for, else where its input is.
func (e *Engine) PreferredLocations(root *Node, partition int) []string {
	type place struct {
		node      *Node
		partition int
	}
	backend, seen := e.config.Backend, map[place]bool{}
	for stack := []place{{root, partition}}; len(stack) > 0; {
		at := stack[len(stack)-1]
		if stack = stack[:len(stack)-1]; seen[at] {
			continue
		}
		seen[at] = true
		var hosts []string
		if backend != nil {
			hosts = backend.Locations(at.node, at.partition)
		}
		plan, listed := at.node.Plan(), at.node.Listed()[at.partition]
		if len(hosts) == 0 {
			hosts = listed.Locations
		}
		var parents []place
		for i, dep := range plan.Deps {
			for _, source := range plan.Sources(listed, i) {
				if dep.Shuffle == nil {
					parents = append(parents, place{dep.Parent, source})
				} else if backend != nil && len(hosts) == 0 {
					hosts = backend.ShuffleLocations(dep.Shuffle.ID, source)
				}
			}
		}
		if len(hosts) > 0 {
			return hosts
		}
		slices.Reverse(parents)
		stack = append(stack, parents...)
	}
	return nil
}
