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

// These are the architecture's opcodes for the atomic commands. An atomic command works on one 128-byte line of
// main memory. getllar and putllc are the Cell's load-linked and store-conditional.
const (
	getllar  mfc.Op = 0xd0 // gets the line and reserves it
	putllc   mfc.Op = 0xb4 // puts the line, if no other write has cancelled the reservation
	putlluc  mfc.Op = 0xb0 // puts the line unconditionally
	putqlluc mfc.Op = 0xb8 // like putlluc, but goes through the MFC's queue
)

// These are the architecture's values that the SPU reads from isa.RdAtomicStat after an atomic command.
const (
	putllcDone   = 0
	putllcFailed = 1
	putllucDone  = 2
	getllarDone  = 4
)

const lineSize = fabric.Line

// Lines keeps the cached lines of one chip's atomic units coherent. The zero value is ready for use.
type Lines struct {
	users []*Unit // the channels of each SPE that has ever issued an atomic command
}

// An atomicUnit carries out an SPE's atomic commands, one at a time and independently of the MFC's queue. It caches the
// last line that it used, so a line can pass from SPE to SPE over the bus without an access to memory.
//
// A command that needs the bus first waits for its turn at the line. Turns are granted in the order of the requests,
// and a turn does not start until the previous one has been snooped (seen by everything on the bus). A store also waits
// until earlier reads have their data, and then keeps other SPEs from the line for MFC.OwnCycles.
type atomicUnit struct {
	command mfc.Command // the latest
	phase   atomicPhase
	status  uint32       // valid in phase answered
	timer   *event.Timer // calls advanceAtomic

	due   int64 // the cycle in which the timer fires, in phase waiting
	began int64 // the cycle in which phase waiting began
	turn  lineTurn

	line     hardware.EA // the address of the line that the unit cached last
	cached   bool        // line is still in the unit's cache
	reserved bool        // the unit still holds a reservation on line, which is then also cached
}

// An atomicPhase says how far an SPE's latest atomic command has come.
type atomicPhase uint8

const (
	idle     atomicPhase = iota // there has been no command, or the SPU has read its status
	starting                    // the command is in its start-up delay
	waiting                     // the command is waiting for its turn at the line
	onBus                       // the command has its turn, and completes when the timer next fires
	answered                    // the command is complete, and the SPU has yet to read its status
)

// A lineTurn is an SPE's latest use of the bus for an atomic command.
type lineTurn struct {
	line hardware.EA
	// These are the first cycles in which another SPE can start to read the line, and to store to it.
	nextRead, nextStore int64
}

// target returns the address of the line that the latest command works on.
func (a *atomicUnit) target() hardware.EA { return hardware.EA(a.command.EA) }

func (a *atomicUnit) isRunning() bool { return a.phase != idle && a.phase != answered }

// hasCached reports whether a line is in the unit's cache.
func (a *atomicUnit) hasCached(line hardware.EA) bool { return a.cached && a.line == line }

// hasReserved reports whether the unit holds a reservation on a line.
func (a *atomicUnit) hasReserved(line hardware.EA) bool { return a.reserved && a.line == line }

// isWaitingFor reports whether the unit's command is waiting for its turn at a line.
func (a *atomicUnit) isWaitingFor(line hardware.EA) bool {
	return a.phase == waiting && a.target() == line
}

// wants reports whether the unit's command is waiting for its turn at a line, or has that turn.
func (a *atomicUnit) wants(line hardware.EA) bool {
	return (a.phase == waiting || a.phase == onBus) && a.target() == line
}

// cacheTarget makes the line of the latest command the one that is cached.
func (a *atomicUnit) cacheTarget() {
	a.line = a.target()
	a.cached = true
}

// startAtomic issues a command for one line, which does not go through the MFC's queue.
func (u *Unit) startAtomic(command mfc.Command) {
	s := u.spe
	a := &u.atomic
	if err := s.Admit(command.Transfer); err != nil {
		s.Fail(fmt.Errorf("illegal atomic command: %w", err))
	}
	s.Sync()
	if a.isRunning() {
		s.Fail(errors.New("an atomic command is still running: read MFC_RdAtomicStat (channel 27) before the next"))
	}
	if !slices.Contains(u.lines.users, u) { // this is the unit's first atomic command
		u.lines.users = append(u.lines.users, u)
		s.Chip.OnWrite = u.lines.snoop
		a.timer = s.Chip.Events.NewTimer(hardware.AtomicRank, u.advanceAtomic)
	}
	a.command = command
	a.phase = starting
	s.Stats.Commands++
	s.Chip.Events.Set(a.timer, s.Now+int64(s.Chip.Machine.MFC.StartCycles))
}

// advanceAtomic is called by the atomic unit's timer. It finishes the command, puts it on the bus, or sets the timer to
// try again later.
func (u *Unit) advanceAtomic() {
	a := &u.atomic
	chip := u.spe.Chip
	if a.phase == onBus || !u.needsBus() {
		u.finishAtomic()
		return
	}
	if a.phase == starting {
		a.phase = waiting
		a.began = chip.Events.Now
	}
	next, mustWait := u.nextTry()
	if !mustWait {
		a.phase = onBus
		next = u.takeTurn()
	}
	a.due = next
	chip.Events.Set(a.timer, next)
}

// holder returns another SPE that has the command's line in its cache, or nil if there is none.
func (u *Unit) holder() *hardware.SPE {
	for _, other := range u.lines.users {
		if other != u && other.atomic.hasCached(u.atomic.target()) {
			return other.spe
		}
	}
	return nil
}

// needsBus reports whether the command must fetch its line, or take it from other SPEs.
func (u *Unit) needsBus() bool {
	a := &u.atomic
	line := a.target()
	switch a.command.Op {
	case getllar:
		return !a.hasCached(line)
	case putllc: // without a reservation it fails at once, and needs no bus
		return a.hasReserved(line) && u.isWanted()
	default: // putlluc
		return !a.hasCached(line) || u.isWanted()
	}
}

// isWanted reports whether another SPE has the command's line, or has asked the bus for it.
func (u *Unit) isWanted() bool {
	line := u.atomic.target()
	return slices.ContainsFunc(u.lines.users, func(other *Unit) bool {
		return other != u && (other.atomic.hasCached(line) || other.atomic.wants(line))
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
		if other.isWaitingFor(a.target()) && other.began < a.began {
			at = max(at, other.due) // the other's timer was set first, so in that cycle it fires first
			mustWait = true
		}
	}
	return at, mustWait
}

// takeTurn puts the command on the bus, and returns the cycle in which the command completes.
func (u *Unit) takeTurn() int64 {
	chip := u.spe.Chip
	a := &u.atomic
	line := a.target()
	now := chip.Events.Now
	snooped := now + int64(chip.Machine.EIB.CommandLatency)
	if a.command.Op != getllar { // a store sends no data: the other SPEs drop the line when they snoop it
		released := max(snooped, now+int64(chip.Machine.MFC.OwnCycles))
		a.turn = lineTurn{line: line, nextRead: released, nextStore: released}
		return snooped
	}
	source := chip.Port(line)
	holder := u.holder()
	if holder != nil {
		source = chip.Fabric.SPE(holder.ID)
	}
	mfc.AddTraffic(&u.spe.Stats.Traffic, mfc.Get, a.command.Transfer, source)
	path := chip.Fabric.From(u.spe.ID).To(source, fabric.In)
	done := path.Request(now, a.command.EA, lineSize)
	a.turn = lineTurn{line: line, nextRead: snooped, nextStore: done}
	return done
}

// finishAtomic moves the command's bytes, and gives the SPU its status.
//
// A store gives up its reservation before it moves the line. Otherwise snoop would report the unit's own write as a
// lost reservation.
func (u *Unit) finishAtomic() {
	a := &u.atomic
	a.phase = answered
	hadReservation := a.hasReserved(a.target())
	switch a.command.Op {
	case getllar:
		u.moveLine(mfc.Get)
		a.cacheTarget()
		a.reserved = true
		a.status = getllarDone
	case putllc:
		a.reserved = false // even if the reservation is on another line
		a.status = putllcFailed
		if hadReservation {
			u.moveLine(mfc.Put)
			a.cacheTarget()
			a.status = putllcDone
		}
	case putlluc:
		if hadReservation {
			a.reserved = false
		}
		u.moveLine(mfc.Put)
		if !a.reserved { // a reservation on another line keeps that line in the cache
			a.cacheTarget()
		}
		a.status = putllucDone
	}
	u.spe.Wake()
}

// moveLine copies the command's line. Move knows only ordinary commands, so the command becomes op, a get or a put.
func (u *Unit) moveLine(op mfc.Op) {
	c := &u.atomic.command
	c.Op = op
	u.spe.Move(c, c.Transfer)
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
		// A putllc waits only while it has this reservation. So it fails now, not when its turn comes.
		if a.phase == waiting && a.command.Op == putllc {
			chip := u.spe.Chip
			a.due = chip.Events.Now
			chip.Events.Set(a.timer, a.due)
		}
		a.cached = false
		a.reserved = false
	}
}
