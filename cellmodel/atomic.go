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
//
// A command that needs the bus first waits for its turn at the line. Turns go in
// the order of asking, and no two are snooped at once. A store also waits until the
// reads before it have their data, and then keeps the line for a while.
type atomicUnit struct {
	command mfc.Command
	request request
	status  uint32
	timer   event.Timer

	phase atomicPhase
	due   int64 // when the timer fires, while a command is waiting
	asked int64 // when the command began to wait
	turn  lineTurn

	line             EA // the last that it used
	cached, reserved bool
}

// An atomicPhase says how far a command has come.
type atomicPhase uint8

const (
	starting atomicPhase = iota // or there is no command
	waiting                     // for its turn at the line
	onBus
)

// A lineTurn is an SPE's latest use of the bus for an atomic command.
type lineTurn struct {
	line EA
	// These are the first cycles in which another SPE can start to read the line, and to store to it.
	nextRead, nextStore int64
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
	s.Sync()
	if u.request == asked {
		s.Fail(errors.New("an atomic command is still running: read MFC_RdAtomicStat (channel 27) before the next"))
	}
	if !slices.Contains(c.atomics, s) {
		c.atomics = append(c.atomics, s)
		u.timer = c.events.NewTimer(s.advanceAtomic)
	}
	u.command, u.request = command, asked
	s.stats.Commands++
	c.events.Set(u.timer, s.now+int64(c.Machine.MFC.StartCycles))
}

// advanceAtomic takes a command as far as it can go, each time that its timer fires.
func (s *SPE) advanceAtomic() {
	u, events := &s.atomic, &s.chip.events
	if u.phase == onBus || !s.needsBus() {
		s.finishAtomic()
		return
	}
	if u.phase == starting {
		u.phase, u.asked = waiting, events.Now
	}
	next, mustWait := s.nextTry()
	if !mustWait {
		u.phase = onBus
		next = s.takeTurn()
	}
	u.due = next
	events.Set(u.timer, next)
}

// holder returns another SPE that has the command's line in its cache, or nil.
func (s *SPE) holder() *SPE {
	for _, other := range s.chip.atomics {
		if other != s && other.atomic.cached && other.atomic.line == EA(s.atomic.command.EA) {
			return other
		}
	}
	return nil
}

// needsBus reports whether the command must fetch its line, or take it from other SPEs.
func (s *SPE) needsBus() bool {
	u := &s.atomic
	here := u.cached && u.line == EA(u.command.EA)
	switch u.command.Op {
	case getllar:
		return !here
	case putllc: // without its reservation, it fails on the spot
		return here && u.reserved && s.isWanted()
	default:
		return !here || s.isWanted()
	}
}

// isWanted reports whether another SPE has the command's line, or has asked the bus for it.
func (s *SPE) isWanted() bool {
	return s.holder() != nil || slices.ContainsFunc(s.chip.atomics, func(other *SPE) bool {
		return other != s && other.atomic.phase != starting && other.atomic.command.EA == s.atomic.command.EA
	})
}

// nextTry reports whether other SPEs' turns at the line come before this one's, and
// if so when to look again.
func (s *SPE) nextTry() (at int64, mustWait bool) {
	u, now := &s.atomic, s.chip.events.Now
	line := EA(u.command.EA)
	for _, other := range s.chip.atomics {
		if other == s {
			continue
		}
		o := &other.atomic
		free := o.turn.nextStore
		if u.command.Op == getllar {
			free = o.turn.nextRead
		}
		if o.turn.line == line && free > now {
			at, mustWait = max(at, free), true
		}
		if o.phase == waiting && EA(o.command.EA) == line && o.asked < u.asked {
			at, mustWait = max(at, o.due), true
		}
	}
	return at, mustWait
}

// takeTurn puts the command on the bus, and returns when it is complete.
func (s *SPE) takeTurn() int64 {
	c, u := s.chip, &s.atomic
	line, now := EA(u.command.EA), c.events.Now
	snooped := now + int64(c.Machine.EIB.CommandLatency)
	if u.command.Op != getllar { // no data move: the others give up the line as they snoop
		released := max(snooped, now+int64(c.Machine.MFC.OwnCycles))
		u.turn = lineTurn{line: line, nextRead: released, nextStore: released}
		return snooped
	}
	source := c.port(line)
	if holder := s.holder(); holder != nil {
		source = c.fabric.SPE(holder.ID)
	}
	s.mfc.Count(Line, false, source)
	done := c.fabric.Request(now, c.fabric.SPE(s.ID), source, u.command.EA, Line, false)
	u.turn = lineTurn{line: line, nextRead: snooped, nextStore: done}
	return done
}

// finishAtomic moves the command's bytes, and gives the SPU its status.
func (s *SPE) finishAtomic() {
	u := &s.atomic
	line, op := EA(u.command.EA), u.command.Op
	hadReservation := u.reserved && u.line == line
	if hadReservation || op == putllc {
		u.reserved = false // so that its own store raises no event
	}
	u.phase, u.request = starting, answered
	defer s.wake()
	switch {
	case op == getllar:
		u.status, u.command.Op = getllarDone, mfc.Get
	case op == putlluc:
		u.status, u.command.Op = putllucDone, mfc.Put
	case hadReservation:
		u.status, u.command.Op = putllcDone, mfc.Put
	default:
		u.status = putllcFailed
		return
	}
	(*mover)(s).Move(&u.command, u.command.Transfer)
	if op == getllar || !u.reserved { // a putlluc leaves another line's reservation alone
		u.line = line
		u.cached = true
		u.reserved = op == getllar
	}
}

// snoop takes the lines that were just written out of every atomic unit.
func (c *Chip) snoop(at EA, size int) {
	for _, s := range c.atomics {
		u := &s.atomic
		if u.line >= at.Add(size) || at >= u.line+Line {
			continue
		}
		if u.reserved {
			s.channels.events.pending |= reservationEvent
			s.wake()
		}
		if u.phase == waiting && u.command.Op == putllc { // it fails now, not when its turn comes
			u.due = c.events.Now
			c.events.Set(u.timer, u.due)
		}
		u.cached, u.reserved = false, false
	}
}
