package cellmodel

import (
	"errors"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// The commands that work on one line, and the cache hints.
const (
	getllar  mfc.Op = 0xd0 // get it and reserve it
	putllc   mfc.Op = 0xb4 // put it, if it is still reserved
	putlluc  mfc.Op = 0xb0 // put it regardless
	putqlluc mfc.Op = 0xb8 // likewise, from the queue

	sdcrt, sdcrtst, sdcrst, sdcrf mfc.Op = 0x80, 0x81, 0x8d, 0x8f
)

// The atomic statuses.
const (
	putllcDone, putllcFailed, putllucDone, getllarDone = 0, 1, 2, 4
)

// An atomicUnit carries out one command at a time, beside the MFC's queue. It
// caches the last line that it used, so a line passes from SPE to SPE over the
// bus alone.
type atomicUnit struct {
	command mfc.Command
	request request
	status  uint32
	timer   event.Timer
	onBus   bool

	line             EA
	cached, reserved bool
}

// issue starts a command that came through the channels.
func (s *SPE) issue(c *mfc.Command) {
	line := mfc.Transfer{LS: c.LS &^ (Line - 1), EA: c.EA &^ (Line - 1), Size: Line}
	switch c.Op {
	case getllar, putllc, putlluc:
		s.startAtomic(mfc.Command{Op: c.Op, Transfer: line})
	case putqlluc:
		s.enqueue(&mfc.Command{Op: mfc.Put | mfc.Fence, Tag: c.Tag, Transfer: line})
	case sdcrt, sdcrtst, sdcrst, sdcrf:
		s.enqueue(&mfc.Command{Op: mfc.Get, Tag: c.Tag})
	default:
		s.enqueue(c)
	}
}

func (s *SPE) startAtomic(command mfc.Command) {
	c, u := s.chip, &s.atomic
	if err := (*mover)(s).Admit(command.Transfer); err != nil {
		s.Fail(errors.New("illegal atomic command: " + err.Error()))
	}
	if s.Sync(); u.request == asked {
		s.Fail(errors.New("an atomic command is still running: read MFC_RdAtomicStat (channel 27) before the next"))
	}
	if !slices.Contains(c.atomics, s) {
		c.atomics, u.timer = append(c.atomics, s), c.events.NewTimer(s.advanceAtomic)
	}
	u.command, u.request = command, asked
	s.stats.Commands++
	c.events.Set(u.timer, s.now+int64(c.Machine.MFC.StartCycles))
}

// acquire returns when the bus has done what an atomic command needs of it.
func (s *SPE) acquire() int64 {
	c, u, now := s.chip, &s.atomic, s.chip.events.Now
	line := EA(u.command.EA)
	source, shared := c.port(line), false
	for _, other := range c.atomics {
		if other != s && other.atomic.cached && other.atomic.line == line {
			source, shared = c.fabric.SPE(other.ID), true
		}
	}
	switch op, here := u.command.Op, u.cached && u.line == line; {
	case op == getllar && !here:
		s.mfc.Count(Line, false, source)
		return c.fabric.Request(now, c.fabric.SPE(s.ID), source, u.command.EA, Line, false)
	case op == putlluc && (shared || !here), op == putllc && shared && here:
		return now + int64(c.Machine.EIB.CommandLatency) // to take it from the others
	}
	return now
}

// advanceAtomic is called once a command has started, and again if it needed the bus.
func (s *SPE) advanceAtomic() {
	u, events := &s.atomic, &s.chip.events
	if !u.onBus {
		if done := s.acquire(); done > events.Now {
			u.onBus = true
			events.Set(u.timer, done)
			return
		}
	}
	u.onBus = false
	line, op := EA(u.command.EA), u.command.Op
	held := u.reserved && u.line == line
	u.reserved, u.request = u.reserved && !held && op != putllc, answered
	defer s.wake()
	switch {
	case op == getllar:
		u.status, u.command.Op = getllarDone, mfc.Get
	case op == putlluc:
		u.status, u.command.Op = putllucDone, mfc.Put
	case held:
		u.status, u.command.Op = putllcDone, mfc.Put
	default:
		u.status = putllcFailed
		return
	}
	(*mover)(s).Move(&u.command, u.command.Transfer)
	if op == getllar || !u.reserved { // a reserved line stays cached
		u.line, u.cached, u.reserved = line, true, op == getllar
	}
}

// snoop takes the lines that were just written out of every atomic unit.
func (c *Chip) snoop(at EA, size int) {
	for _, s := range c.atomics {
		if u := &s.atomic; u.line < at.Add(size) && at < u.line+Line {
			if u.reserved {
				s.channels.events.pending |= reservationEvent
				s.wake()
			}
			u.cached, u.reserved = false, false
		}
	}
}
