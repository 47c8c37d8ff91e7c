package event

import (
	"fmt"
	"slices"
	"testing"
)

func TestTiesFireByRankAndThenInTheOrderSet(t *testing.T) {
	q := NewQueue()
	var fired []int
	var timers []*Timer
	for i := range 4 {
		timers = append(timers, q.NewTimer(i/2, func() { fired = append(fired, i) }))
	}
	q.Set(timers[2], 5)
	q.Set(timers[1], 5)
	q.Set(timers[0], 9)
	q.Set(timers[3], 7)
	q.Set(timers[0], 5) // earlier, so it moves
	q.Set(timers[3], 8) // later, so it does not
	for q.Step() {
	}
	if !slices.Equal(fired, []int{1, 0, 2, 3}) || q.Now != 7 {
		t.Errorf("fired %v, ending at %d", fired, q.Now)
	}
}

// A scriptedUnit acts at some cycles, and notes that it has.
type scriptedUnit struct {
	name   string
	cycles []int64
	log    *[]string
}

func (u *scriptedUnit) Act(now int64) int64 {
	*u.log = append(*u.log, fmt.Sprint(u.name, now))
	u.cycles = append(u.cycles[1:], Never)
	return u.cycles[0]
}

func (u *scriptedUnit) Due() int64 { return u.cycles[0] }

func TestUnitsKeepTheirOrderPastTheHorizon(t *testing.T) {
	q := NewQueue()
	var log []string
	q.Set(q.NewTimer(0, func() { log = append(log, "timer") }), horizon+1)
	q.AddUnit(0, &scriptedUnit{"a", []int64{horizon + 1, horizon + 2}, &log})
	q.Schedule(0, horizon+1)
	q.AddUnit(1, &scriptedUnit{"b", []int64{horizon - 1, horizon, horizon + 1}, &log})
	q.Schedule(1, horizon-1)
	for q.Step() {
	}
	at := func(name string, cycle int64) string { return fmt.Sprint(name, horizon+cycle) }
	want := []string{at("b", -1), at("b", 0), at("a", 1), at("b", 1), "timer", at("a", 2)}
	if !slices.Equal(log, want) {
		t.Errorf("the order is %v, want %v", log, want)
	}
}

func TestUnitsGoByRankBeforeTimers(t *testing.T) {
	q := NewQueue()
	var log []string
	q.Set(q.NewTimer(0, func() { log = append(log, "timer") }), 5)
	q.AddUnit(2, &scriptedUnit{"b", []int64{3, 5, 9}, &log})
	q.Schedule(2, 3)
	q.AddUnit(MaxUnits-1, &scriptedUnit{"c", []int64{5}, &log}) // the others keep their turns
	q.Schedule(MaxUnits-1, 5)
	q.AddUnit(0, &scriptedUnit{"a", []int64{5, 5}, &log})
	q.Schedule(0, 7)
	q.Schedule(0, 5) // earlier, so it moves
	q.Schedule(0, 6) // later, so it does not
	if q.Advance(3) {
		t.Error("the clock has passed a unit")
	}
	for q.Step() {
	}
	if want := []string{"b3", "a5", "a5", "b5", "c5", "timer", "b9"}; !slices.Equal(log, want) {
		t.Errorf("the order is %v, want %v", log, want)
	}
}

func TestCalendarFillsGaps(t *testing.T) {
	c := NewCalendar(2.5)
	var got []int64
	for _, slot := range []int64{63, 63, 62, 62, 10} {
		got = append(got, c.Book(slot))
	}
	if !slices.Equal(got, []int64{63, 64, 62, 65, 10}) || c.Start(4) != 10 {
		t.Errorf("booked %v; slot 3 ends at %d", got, c.Start(4))
	}
}

func TestASlotHoldsItsFirstCycle(t *testing.T) {
	for _, period := range []int64{1, 3, 16, 18, 1257} {
		g := NewGrid(float64(period))
		for _, slot := range []int64{1, 7, 1 << 20, 1<<28 + 1} {
			start := g.Start(slot)
			if start != slot*period || g.Slot(start) != slot || g.Slot(start-1) != slot-1 {
				t.Errorf("slot %d of %d cycles starts at %d, which is in slot %d", slot, period, start, g.Slot(start))
			}
		}
	}
}

func TestAdvanceStopsAtATimer(t *testing.T) {
	q := NewQueue()
	timer := q.NewTimer(0, func() {})
	if q.Advance(Never) || q.Step() {
		t.Error("an empty queue has run")
	}
	q.Set(timer, 10)
	if !q.Advance(9) || q.Advance(10) || q.Now != 9 || !timer.IsSet() {
		t.Errorf("the clock is at %d", q.Now)
	}
}
