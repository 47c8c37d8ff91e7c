package libc

import "time"

// This file serves the calls that tell the time or wait. They use modelled time, in which a run starts at the Unix
// epoch.

// gettimeofday serves gettimeofday(&timeval, &timezone).
func (c *call) gettimeofday() int {
	timeval, timezone := c.arg(0), c.arg(1)
	if timeval != null {
		seconds := c.now / time.Second
		microseconds := (c.now % time.Second) / time.Microsecond
		c.putWords(timeval, uint32(seconds), uint32(microseconds))
	}
	if timezone != null {
		c.putWords(timezone, 0, 0) // Greenwich, with no daylight saving
	}
	return 0
}

// time serves time(&seconds).
func (c *call) time() int {
	address := c.arg(0)
	seconds := int(c.now / time.Second)
	if address != null {
		c.putWords(address, uint32(seconds))
	}
	return seconds
}

// nanosleep serves nanosleep(&timespec), where a timespec is two words: seconds and nanoseconds.
func (c *call) nanosleep() int {
	timespec := c.arg(0)
	seconds := int32(c.word(timespec))
	fraction := time.Duration(c.word(timespec + wordBytes)) // unsigned, so a negative count is over a second
	if seconds < 0 || fraction >= time.Second {
		c.errno = invalid
		return eof
	}
	c.Sleep = time.Duration(seconds)*time.Second + fraction
	return 0
}
