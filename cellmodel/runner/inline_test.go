package runner

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/asmtext"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// copyForEver keeps every SPE but the second in a loop whose turns are all inline. The second leaves that loop after a
// while, for whatever follows.
const copyForEver = `rotqbyi $3,$3,4; ceqi $10,$3,1; il $11,40
	1: dma get,buf,0,128; wait; a $11,$11,$10; brnz $11,1b
	`

func TestTheQuickWayEndsAsThePlainOneDoes(t *testing.T) {
	for name, ending := range map[string]string{
		"an illegal command": "dma get,buf,8,16",
		"an illegal element": "dma getl,buf,list,8; wait; .data; list: .long 20,0",
		"a halt":             "heqi $11,0",
		"a race":             "dma get,buf,0,16; lqa $5,buf; dma put,buf,0,16; stop 1",
		"a stalled list":     "dma getl,buf,list,16; wait; .data; list: .long 0x80000010,0,16,0",
		"a group's exit":     "dma put,buf,0,4096; out $11; stop 0x101",
		"a wild put":         "dma put,buf,0xf0000000,1024; stop 1",
	} {
		run := func(plain bool) (*Execution, Options, string) {
			options := Options{Timeline: new(trace.Timeline), Profile: new(trace.Profile)}
			c := newChip(t, "ps3", options)
			c.plain = plain
			x, err := exec(t, c, copyForEver+ending, Launch{SPEs: 3, MaxCycles: 50_000})
			return x, options, fmt.Sprint(err)
		}
		goroutines := runtime.NumGoroutine()
		quick, quickRecords, quickErr := run(false)
		plain, plainRecords, plainErr := run(true)
		if quickErr != plainErr || !reflect.DeepEqual(quick, plain) {
			t.Errorf("%s leaves\n%+v, %s; and its plain twin\n%+v, %s", name, quick, quickErr, plain, plainErr)
		}
		if !reflect.DeepEqual(quickRecords, plainRecords) {
			t.Errorf("%s has another timeline or profile than its plain twin", name)
		}
		if runtime.NumGoroutine() > goroutines {
			t.Errorf("%s leaves goroutines behind", name)
		}
	}
}

func TestInlineTurnsCanBeCancelled(t *testing.T) {
	image, err := asmtext.Assemble("t.s", macros+copyForEver+"stop 1")
	if err != nil {
		t.Fatal(err)
	}
	for _, spes := range []int{1, 3} {
		goroutines := runtime.NumGoroutine()
		ctx, cancel := context.WithCancel(t.Context())
		c := newChip(t, "ps3", Options{Progress: func(instructions int64) {
			if instructions > 0 {
				cancel()
			}
		}})
		_, err := c.Exec(ctx, image, Launch{SPEs: spes})
		cancel()
		if !errors.Is(err, context.Canceled) || runtime.NumGoroutine() > goroutines {
			t.Errorf("%d SPEs end in %v, with %d more goroutines", spes, err, runtime.NumGoroutine()-goroutines)
		}
	}
}
