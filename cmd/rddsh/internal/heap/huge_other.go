//go:build !linux

package heap

// preferHugePages has no way to ask for them here.
func preferHugePages(int) {}
