//go:build !linux

package main

// preferHugePages has no way to ask for them here.
func preferHugePages(int) {}
