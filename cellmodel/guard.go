package cellmodel

// A Guard returns an error if the running program may not access a range of main memory at this moment. writes says
// whether the access is a write. A task runtime uses a Guard to protect the data of its tasks.
type Guard func(at EA, bytes int, writes bool) error

// AddGuard makes every [Put] and [Get] during Run call g first. An error from g ends the run with a [Fault] that names
// the line of the Put or Get. An SPE's DMA commands, such as [SPE.Put], are not guarded.
func (c *Chip) AddGuard(g Guard) { c.guards = append(c.guards, g) }

// checkGuards fails the running thread if any guard refuses an access. Outside Run it does nothing.
func (c *Chip) checkGuards(at EA, bytes int, writes bool) {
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
