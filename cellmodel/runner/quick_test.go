package runner

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// randomChannelLoop returns a seeded loop of DMA commands, waits, looks at the channels and computation. All SPEs use
// the same memory and race freely, so its results show when each byte moved.
func randomChannelLoop(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	var source strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&source, format+"\n", args...) }
	line("il $20,60; loop:")
	for range 30 {
		tag := random.IntN(3)
		place := 128 * random.IntN(8)
		switch action := random.IntN(24); {
		case action < 9:
			op := []string{"get", "put", "get+2", "put+1"}[random.IntN(2+int(seed%3))]
			line("dma %s,buf+%d,%d,%d,%d", op, place, 128*random.IntN(8), 16<<random.IntN(8), tag)
		case action < 14:
			line("wait %d; a $21,$21,$2", random.IntN(8))
		case action < 17: // with results that are still pending in the next wait
			line("lqa $5,buf+%d; a $21,$21,$5; stqa $20,buf+%d; mpy $6,$21,$21; dfa $7,$7,$7",
				place, 128*random.IntN(8))
		case action < 19:
			line("il $8,%d; 1: ai $8,$8,-1; brnz $8,1b", 1+random.IntN(60))
		case action == 19:
			line("set MFC_WrTagMask,%d; set MFC_WrTagUpdate,%d; rdch $2,$MFC_RdTagStat; a $21,$21,$2",
				1+tag, random.IntN(2))
		case action == 20:
			line("rchcnt $2,$MFC_Cmd; a $21,$21,$2")
		case action == 21 && seed%4 == 0:
			line(".rept 18; dma put,buf,0,512,%d; .endr", tag)
		case action == 22: // which events have been raised
			line("set SPU_WrEventMask,0xffff; rchcnt $2,$SPU_RdEventStat; brz $2,1f")
			line("rdch $2,$SPU_RdEventStat; 1: out $2")
			line("set SPU_WrEventMask,0; set SPU_WrEventAck,0xffff")
		}
	}
	line("a $21,$21,$6; ai $20,$20,-1; brnz $20,loop; out $21; stop 1")
	return source.String()
}

func TestTheQuickWayOfUsingChannelsChangesNothing(t *testing.T) {
	for seed := range uint64(60) {
		source := randomChannelLoop(seed)
		run := func(plain bool) *Execution {
			c := newChip(t, "qs20", Options{Interpret: seed%2 == 0})
			c.plain = plain
			x, err := exec(t, c, source, Launch{SPEs: 1 + int(seed%5)})
			if err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
			return x
		}
		quick, plain := run(false), run(true)
		if !reflect.DeepEqual(quick.Region, plain.Region) || !reflect.DeepEqual(quick.Endings, plain.Endings) {
			t.Errorf("seed %d: it takes %d cycles, and its plain twin %d", seed, quick.Cycles(), plain.Cycles())
		}
	}
}
