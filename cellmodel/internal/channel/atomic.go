package channel

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/internal/hardware"
	"github.com/cellbench/cellbench/cellmodel/internal/mfc"
)

// These are the opcodes of the atomic commands, and of the cache hints. An atomic command works on one 128-byte line of
// main memory. getllar and putllc are the Cell's load-linked and store-conditional.
const (
	getllar  mfc.Op = 0xd0 // gets the line and reserves it
	putllc   mfc.Op = 0xb4 // puts the line, if no other write has cancelled the reservation
	putlluc  mfc.Op = 0xb0 // puts the line unconditionally
	putqlluc mfc.Op = 0xb8 // like putlluc, but goes through the MFC's queue

	// In the model a hint takes a place in the MFC's queue, and does nothing else.
	sdcrt   mfc.Op = 0x80
	sdcrtst mfc.Op = 0x81
	sdcrst  mfc.Op = 0x8d
	sdcrf   mfc.Op = 0x8f
)

// These are the values that the SPU reads from isa.RdAtomicStat after an atomic command.
const (
	putllcDone   = 0
	putllcFailed = 1
	putllucDone  = 2
	getllarDone  = 4
)

const lineSize = fabric.Line

// Lines keeps the cached lines of one chip's atomic units coherent. The zero value is ready for use.
type Lines struct {
	users []*Unit // the units that have ever issued an atomic command
}

// An atomicUnit carries out an SPE's atomic commands, one at a time and independently of the MFC's queue. It caches the
// last line that it used, so a line can pass from SPE to SPE over the bus without an access to memory.
//
// A command that needs the bus first waits for its turn at the line. Turns are granted in the order of the requests,
// and a turn does not start until the previous one has been snooped (seen by every unit on the bus). A store also waits
// until earlier reads have their data, and then keeps other SPEs from the line for MFC.OwnCycles.
type atomicUnit struct {
	command mfc.Command
	request request
	status  uint32       // valid once the request is answered
	timer   *event.Timer // calls advanceAtomic

	phase atomicPhase
	due   int64 // when the timer fires, while a command is waiting
	began int64 // when the command began to wait
	turn  lineTurn

	line     hardware.EA // the address of the line that the unit used last
	cached   bool        // line is still in the unit's cache
	reserved bool        // the unit still holds a reservation on line
}

// A request is the state of the status that the SPU reads from isa.RdAtomicStat.
type request uint8

const (
	unasked  request = iota // no command has been issued since the status was last read
	asked                   // a command is under way
	answered                // the command is complete, and its status has yet to be read
)

// An atomicPhase says how far a command has come.
type atomicPhase uint8

const (
	starting atomicPhase = iota // the command is in its start-up delay, or there is no command
	waiting                     // the command is waiting for its turn at the line
	onBus                       // the command has its turn, and completes when the timer next fires
)

// A lineTurn is an SPE's latest use of the bus for an atomic command.
type lineTurn struct {
	line hardware.EA
	// These are the first cycles in which another SPE can start to read the line, and to store to it.
	nextRead, nextStore int64
}

// target returns the address of the line that the latest command works on.
func (a *atomicUnit) target() hardware.EA { return hardware.EA(a.command.EA) }

// startAtomic issues a command for one line, which does not go through the queue.
func (u *Unit) startAtomic(command mfc.Command) {
	s := u.spe
	a := &u.atomic
	if err := s.Admit(command.Transfer); err != nil {
		s.Fail(fmt.Errorf("illegal atomic command: %w", err))
	}
	s.Sync()
	if a.request == asked {
		s.Fail(errors.New("an atomic command is still running: read MFC_RdAtomicStat (channel 27) before the next"))
	}
	if !slices.Contains(u.lines.users, u) { // this is the unit's first atomic command
		u.lines.users = append(u.lines.users, u)
		s.Chip.OnWrite = u.lines.snoop
		a.timer = s.Chip.Events.NewTimer(hardware.AtomicRank, u.advanceAtomic)
	}
	a.command = command
	a.request = asked
	s.Stats.Commands++
	s.Chip.Events.Set(a.timer, s.Now+int64(s.Chip.Machine.MFC.StartCycles))
}

// advanceAtomic is called by the atomic unit's timer. It finishes the command, puts it on the bus, or sets the timer to
// try again later.
func (u *Unit) advanceAtomic() {
	a := &u.atomic
	queue := u.spe.Chip.Events
	if a.phase == onBus || !u.needsBus() {
		u.finishAtomic()
		return
	}
	if a.phase == starting {
		a.phase = waiting
		a.began = queue.Now
	}
	next, mustWait := u.nextTry()
	if !mustWait {
		a.phase = onBus
		next = u.takeTurn()
	}
	a.due = next
	queue.Set(a.timer, next)
}

// holder returns another SPE that has the command's line in its cache, or nil if there is none.
func (u *Unit) holder() *hardware.SPE {
	for _, other := range u.lines.users {
		if other != u && other.atomic.cached && other.atomic.line == u.atomic.target() {
			return other.spe
		}
	}
	return nil
}

// needsBus reports whether the command must fetch its line, or take it from other SPEs.
func (u *Unit) needsBus() bool {
	a := &u.atomic
	here := a.cached && a.line == a.target()
	switch a.command.Op {
	case getllar:
		return !here
	case putllc: // without a reservation it fails at once, and needs no bus
		return here && a.reserved && u.isWanted()
	default: // putlluc
		return !here || u.isWanted()
	}
}

// isWanted reports whether another SPE has the command's line, or has asked the bus for it.
func (u *Unit) isWanted() bool {
	return u.holder() != nil || slices.ContainsFunc(u.lines.users, func(other *Unit) bool {
		return other != u && other.atomic.phase != starting && other.atomic.target() == u.atomic.target()
	})
}

// nextTry reports whether the command must wait for other SPEs' turns at the line. If so, at is the cycle in which to
// try again.
func (u *Unit) nextTry() (at int64, mustWait bool) {
	a := &u.atomic
	for _, user := range u.lines.users {
		if user == u {
			continue
		}
		other := &user.atomic
		free := other.turn.nextStore
		if a.command.Op == getllar {
			free = other.turn.nextRead
		}
		if other.turn.line == a.target() && free > u.spe.Chip.Events.Now {
			at = max(at, free)
			mustWait = true
		}
		if other.phase == waiting && other.target() == a.target() && other.began < a.began {
			at = max(at, other.due) // the other's timer was set first, so in that cycle it fires first
			mustWait = true
		}
	}
	return at, mustWait
}

// takeTurn puts the command on the bus, and returns the cycle in which the command completes.
func (u *Unit) takeTurn() int64 {
	c := u.spe.Chip
	a := &u.atomic
	line := a.target()
	now := c.Events.Now
	snooped := now + int64(c.Machine.EIB.CommandLatency)
	if a.command.Op != getllar { // a store sends no data: the other SPEs drop the line when they snoop it
		released := max(snooped, now+int64(c.Machine.MFC.OwnCycles))
		a.turn = lineTurn{line: line, nextRead: released, nextStore: released}
		return snooped
	}
	source := c.Port(line)
	holder := u.holder()
	if holder != nil {
		source = c.Fabric.SPE(holder.ID)
	}
	mfc.AddTraffic(&u.spe.Stats.Traffic, mfc.Get, a.command.Transfer, source)
	path := c.Fabric.From(u.spe.ID).To(source, fabric.In)
	done := path.Request(now, a.command.EA, lineSize)
	a.turn = lineTurn{line: line, nextRead: snooped, nextStore: done}
	return done
}

// finishAtomic moves the command's bytes, and gives the SPU its status.
func (u *Unit) finishAtomic() {
	a := &u.atomic
	op := a.command.Op
	hadReservation := a.reserved && a.line == a.target()
	if hadReservation || op == putllc {
		a.reserved = false // so that snoop does not report this unit's own store as a lost reservation
	}
	a.phase = starting
	a.request = answered
	defer u.spe.Wake()
	// Move knows only ordinary commands, so the command becomes a get or a put.
	switch {
	case op == getllar:
		a.status = getllarDone
		a.command.Op = mfc.Get
	case op == putlluc:
		a.status = putllucDone
		a.command.Op = mfc.Put
	case hadReservation: // a putllc
		a.status = putllcDone
		a.command.Op = mfc.Put
	default:
		a.status = putllcFailed
		return
	}
	u.spe.Move(&a.command, a.command.Transfer)
	keepsOtherLine := op == putlluc && a.reserved // a putlluc leaves another line's reservation alone
	if !keepsOtherLine {
		a.line = a.target()
		a.cached = true
		a.reserved = op == getllar
	}
}

// snoop is called after each write by DMA or by an atomic command. Every atomic unit whose line overlaps the written
// range loses its cached copy and its reservation.
func (l *Lines) snoop(at hardware.EA, size int) {
	for _, u := range l.users {
		a := &u.atomic
		overlaps := a.line < at.Add(size) && at < a.line+lineSize
		if !overlaps {
			continue
		}
		if a.reserved {
			u.raise(reservationEvent)
			u.spe.Wake()
		}
		if a.phase == waiting && a.command.Op == putllc { // it fails now, not when its turn comes
			queue := u.spe.Chip.Events
			a.due = queue.Now
			queue.Set(a.timer, a.due)
		}
		a.cached = false
		a.reserved = false
	}
}
