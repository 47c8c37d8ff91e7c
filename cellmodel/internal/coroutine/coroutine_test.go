package coroutine

import (
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"
)

func TestTurnsGoWhereTheyAreSent(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		var g Group
		var live, sent, ran []*Coroutine
		pick := func() *Coroutine {
			c := live[random.IntN(len(live))]
			sent = append(sent, c)
			return c
		}
		for range 1 + random.IntN(8) {
			var self *Coroutine
			self = g.New(func() {
				ran = append(ran, self)
				for range random.IntN(10) {
					g.Switch(self, pick())
					ran = append(ran, self)
				}
			})
			live = append(live, self)
		}
		for len(live) > 0 {
			g.Run(pick())
			if !ran[len(ran)-1].Ended() {
				t.Fatalf("seed %d: Main runs though no coroutine has ended", seed)
			}
			live = slices.DeleteFunc(live, (*Coroutine).Ended)
		}
		if !slices.Equal(ran, sent) {
			t.Fatalf("seed %d: the turns were sent to %v, and %v ran", seed, sent, ran)
		}
	}
}

func TestMainEndsAsACoroutineDid(t *testing.T) {
	for want, end := range map[any]func(){"oops": func() { panic("oops") }, nil: runtime.Goexit} {
		recovered := make(chan any)
		go func() {
			defer func() { recovered <- recover() }()
			var g Group
			var first *Coroutine
			second := g.New(end)
			first = g.New(func() { g.Switch(first, second) })
			g.Run(first)
			t.Error("Main went on")
		}()
		if got := <-recovered; got != want {
			t.Errorf("Main recovered %v, want %v", got, want)
		}
	}
}
