package cellmodel

import (
	"errors"
	"fmt"
)

// A Mode says how much of a program is executed.
type Mode uint8

const (
	// Exact executes every instruction on real data, and fails a program that
	// touches a buffer before it has waited for the buffer's DMA.
	Exact Mode = iota
	// Fast computes the time to within 1% without any data. It executes a routine once for each combination of shape
	// arguments, such as loop counts, and reuses the cycles. It simulates only a sample of a long run's DMA. An
	// operation that needs the data fails with [ErrNeedsData].
	Fast
)

func (m Mode) String() string {
	if m == Fast {
		return "fast"
	}
	return "exact"
}

// ErrNeedsData is the cause of a Fault in fast mode when the program's behaviour depends on its data.
var ErrNeedsData = errors.New("fast mode has no data; use exact mode")

// needData fails the running thread with ErrNeedsData in fast mode, and then does not return. In exact mode, or outside
// Run, it does nothing. The parameter why starts the message by saying what needs the data.
func (c *Chip) needData(why string) {
	running := c.hardware.Running()
	if c.Mode == Fast && running != nil {
		running.Fail(fmt.Errorf("%s, but %w", why, ErrNeedsData))
	}
}
