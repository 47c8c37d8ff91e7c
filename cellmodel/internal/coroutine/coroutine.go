// Package coroutine runs functions one at a time, and lets the running one switch directly to any other.
//
// A coroutine made by [iter.Pull] can only yield to its caller, so going from one coroutine to another would take two
// switches. This package needs only one, by using a property of iter.Pull: each call of next or yield suspends the
// calling goroutine and resumes the goroutine that was suspended in that Pull, whichever goroutine that is. Each Pull
// is therefore used as a "seat" that holds one suspended goroutine. To switch, the running coroutine swaps itself into
// the seat where the target is suspended.
//
// Package iter does not document this property, so the tests here check that it still holds.
package coroutine

import (
	"iter"
	"runtime"
)

// A Group is a set of coroutines, of which one runs at a time. The zero value has only Main.
type Group struct {
	// Main is the code that made the group. It runs whenever another coroutine ends.
	Main Coroutine

	turn *Coroutine // the coroutine that is running, or is being switched to

	// These record a coroutine's abnormal end, which Run then repeats in Main.
	panicked any  // the value that it panicked with, or nil
	exited   bool // it called runtime.Goexit
}

// A Coroutine is a function that runs only when it is switched to.
type Coroutine struct {
	seat  *seat // where it is suspended; stale while it runs
	ended bool  // its function has returned, panicked or called runtime.Goexit
}

// A seat holds one suspended goroutine. Calling next or yield resumes that goroutine and suspends the caller in its
// place. iter.Pull requires the two calls to alternate, starting with next.
type seat struct {
	next      func() (struct{}, bool)
	yield     func(struct{}) bool
	yieldsNow bool // the next swap must call yield, not next
}

// New returns a coroutine that will run body when it is first switched to. If body panics, Run panics in Main with the
// same value.
func (g *Group) New(body func()) *Coroutine {
	own := new(seat)
	c := &Coroutine{seat: own}
	// The stop function is dropped: it would resume whichever goroutine is in the seat, which may not be this one.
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

// Ended reports whether the coroutine's function has returned, panicked or called runtime.Goexit.
func (c *Coroutine) Ended() bool { return c.ended }

// Switch suspends its first argument, which must be the calling coroutine, and resumes its second, which must not have
// ended. It returns when the caller is resumed.
func (g *Group) Switch(from, to *Coroutine) {
	// When a coroutine ends, iter.Pull resumes whichever goroutine is in the seat that New made for that coroutine. If
	// that goroutine is not Main, it sees that the turn is not its own, and loops to switch to Main. After a
	// runtime.Goexit, iter.Pull may instead make that goroutine exit too.
	//
	// The results of yield and next are not needed, because g.turn alone says who runs.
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

// Run switches from Main to c, and returns when Main is resumed. If a coroutine has meanwhile panicked or called
// runtime.Goexit, Run does the same.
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
