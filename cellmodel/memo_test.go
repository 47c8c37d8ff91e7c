package cellmodel

import (
	"errors"
	"reflect"
	"slices"
	"testing"
)

func TestRecall(t *testing.T) {
	memo := new(Memo)
	exact := newChip(t, "ps3", Options{Memo: memo})
	for item, want := range map[string]int{"seven": 7, "eight": 8, "": 9} {
		got, err := Recall(exact, item, func() int { return want })
		if got != want || err != nil {
			t.Errorf("in exact mode, %q gives %d and %v", item, got, err)
		}
	}

	fast := newChip(t, "qs20", Options{Mode: Fast, Memo: memo})
	unwanted := func() int {
		t.Error("fast mode looks at the data")
		return 0
	}
	if got, err := Recall(fast, "seven", unwanted); got != 7 || err != nil {
		t.Errorf("fast mode recalls %d and %v", got, err)
	}

	_, otherItem := Recall(fast, "nine", unwanted)
	_, unnamed := Recall(fast, "", unwanted)
	_, otherType := Recall(fast, "seven", func() string { return "" })
	_, otherMemo := Recall(newChip(t, "ps3", Options{Mode: Fast, Memo: new(Memo)}), "seven", unwanted)
	for what, err := range map[string]error{
		"another item": otherItem, "no name": unnamed, "another type": otherType, "another memo": otherMemo,
	} {
		if !errors.Is(err, ErrNeedsData) {
			t.Errorf("%s gives %v", what, err)
		}
	}
}

func TestLoadOn(t *testing.T) {
	want := []int32{1, 2, 3, 4, 5}
	program := func(s *SPE) {
		ls := s.Alloc(32)
		Store(s, ls, want)
		got := make([]int32, len(want))
		LoadOn(s, "item", ls, got)
		if !slices.Equal(got, want) {
			t.Errorf("%v mode loads %v", s.Chip().Mode, got)
		}
		clear(got) // which must not change what is kept
	}
	memo := new(Memo)
	err := newChip(t, "ps3", Options{Mode: Fast, Memo: memo}).Run(t.Context(), func(p *PPE) { p.Offload(1, program) })
	if !errors.Is(err, ErrNeedsData) {
		t.Errorf("before any exact run, fast mode gives %v", err)
	}
	exact := offload(t, newChip(t, "ps3", Options{Memo: memo}), 1, program)
	fast := offload(t, newChip(t, "ps3", Options{Mode: Fast, Memo: memo}), 1, program)
	if !reflect.DeepEqual(fast, exact) {
		t.Errorf("fast mode takes %+v, and exact mode %+v", fast, exact)
	}
}
