//go:build !amd64

package codec

// NewNativeLoops returns the quickest loops for this processor.
func NewNativeLoops() HostLoops { return NewPlainLoops() }
