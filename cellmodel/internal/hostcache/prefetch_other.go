//go:build !amd64

package hostcache

// Prefetch does nothing on this processor.
func Prefetch(*byte, int) {}
