package hostcache

// Prefetch asks the processor to load consecutive 64-byte cache lines, starting with the one that contains p. Their
// number is n/64 rounded up, and at least one. This is only a hint, so the bytes need not all exist.
//
//go:noescape
func Prefetch(p *byte, n int)
