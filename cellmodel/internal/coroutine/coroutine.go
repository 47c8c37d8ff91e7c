// Package coroutine lets functions take turns on one host thread, each handing
// over directly to the next.
//
// A coroutine of [iter.Pull] can only hand back to its caller, so going from one
// to another takes two switches. But a switch merely exchanges the goroutine that
// runs for the one that is suspended in that Pull, whichever they are. So here each
// Pull is a seat. To hand over, a coroutine takes the seat of the one that is to run.
package coroutine

import (
	"iter"
	"runtime"
)

// A Group is some coroutines, of which one runs at a time. The zero value has only Main.
type Group struct {
	// Main is the code that made the group. It runs whenever another coroutine ends.
	Main Coroutine

	turn *Coroutine // the one that is to run

	// These say how a coroutine ended, until Main has done the same.
	panicked any
	exited   bool // by runtime.Goexit
}

// A Coroutine is a function that runs only when it is switched to.
type Coroutine struct {
	seat  *seat // where it is suspended, while it is
	ended bool
}

// A seat holds one suspended goroutine. Calling next and yield by turns exchanges it for the caller.
type seat struct {
	next      func() (struct{}, bool)
	yield     func(struct{}) bool
	yieldsNow bool
}

// New returns a coroutine that has yet to start. If body panics, so does Main.
func (g *Group) New(body func()) *Coroutine {
	own := new(seat)
	c := &Coroutine{seat: own}
	own.next, _ = iter.Pull(func(yield func(struct{}) bool) {
		own.yield = yield
		returned := false
		defer func() {
			c.ended = true
			g.panicked = recover()
			g.exited = !returned && g.panicked == nil
			g.turn = &g.Main
		}()
		body()
		returned = true
	})
	return c
}

// Ended reports whether the coroutine's function is over.
func (c *Coroutine) Ended() bool { return c.ended }

// Switch suspends the caller, which must be from, and runs another coroutine that
// has not ended. It returns when it is the caller's turn again.
func (g *Group) Switch(from, to *Coroutine) {
	// A coroutine that ends wakes whichever is in the seat that was made for it. If
	// that is not Main, it goes round this loop again and so passes the turn on.
	g.turn = to
	for g.turn != from {
		s := g.turn.seat
		from.seat = s
		if s.yieldsNow {
			s.yieldsNow = false
			s.yield(struct{}{})
		} else {
			s.yieldsNow = true
			s.next()
		}
	}
}

// Run is Switch from Main.
func (g *Group) Run(c *Coroutine) {
	g.Switch(&g.Main, c)
	panicked, exited := g.panicked, g.exited
	g.panicked, g.exited = nil, false
	if panicked != nil {
		panic(panicked)
	}
	if exited {
		runtime.Goexit()
	}
}
