package cellmodel

// A Guard returns an error if the running program may not read, or write, a
// range of main memory just now. A runtime uses one to protect its tasks' data.
type Guard func(at EA, bytes int, writes bool) error

// AddGuard has a guard asked about each [Put] and [Get] until Run ends. Its
// error ends the run with a [Fault] at the caller's line.
func (c *Chip) AddGuard(g Guard) { c.guards = append(c.guards, g) }

func (c *Chip) askGuards(at EA, bytes int, writes bool) {
	running := c.hardware.Running()
	if running == nil {
		return
	}
	for _, guard := range c.guards {
		if err := guard(at, bytes, writes); err != nil {
			running.Fail(err)
		}
	}
}

// Peek returns a range of the local store itself, at no cost in cycles and with no
// check for races. It is for a runtime's own checks in exact mode, which the real
// program would not make. The range must hold no code.
func (s *SPE) Peek(ls LS, bytes int) []byte { return s.unit.Core.LS[ls : ls+bytes] }
