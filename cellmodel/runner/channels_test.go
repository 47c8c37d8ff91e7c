package runner

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/cellbench/cellbench/cellmodel/trace"
)

// This file holds the channels to each rule of "Channels, events and interrupts" in docs/exec.md.

// channelMacros send a channel's value or its count to the mailbox, and let some thousands of cycles pass.
const channelMacros = `.macro read channel; rdch $5,$\channel; out $5; .endm;` +
	`.macro count channel; rchcnt $5,$\channel; out $5; .endm;` +
	`.macro pause trips=500; il $9,\trips; 9: ai $9,$9,-1; brnz $9,9b; .endm;` +
	`.macro enable; ila $9,9f; bie $9; 9: .endm;` +
	`tag=1; stall=2; queue=8; inbound=0x10; timer=0x20; outbound=0x80; signal=0x200; any=1; all=2;`

// lists has a list that stalls after the first of its two elements, and one whose only element asks to.
const lists = `; .data; .align 4; stalling: .long 0x80000010,0,16,0x100; short: .long 0x80000010,0`

type channelRule struct {
	name, source string
	want         []uint32 // in the mailbox
}

func checkChannelRules(t *testing.T, rules []channelRule) {
	for _, r := range rules {
		for _, interpret := range []bool{false, true} {
			chip := newChip(t, "ps3", Options{Interpret: interpret})
			e, err := exec(t, chip, channelMacros+r.source+"; stop 1"+lists, Launch{Inbox: []uint32{7}, MaxCycles: 1e6})
			if err != nil || len(e.Warnings) > 0 || !slices.Equal(e.Endings[0].Mailbox, r.want) {
				t.Errorf("%s: got %+v, %v, %v; want %v", r.name, e.Endings, e.Warnings, err, r.want)
			}
		}
	}
}

func TestEventRules(t *testing.T) {
	const expire = "set SPU_WrDec,1; pause;"
	const enabled = "set SPU_WrEventMask,timer;"
	checkChannelRules(t, []channelRule{
		{"a read empties the channel", enabled + expire + "count ch0; read ch0; count ch0", []uint32{1, 0x20, 0}},
		{"acknowledging does not, and leaves nothing to read",
			enabled + expire + "set SPU_WrEventAck,timer; count ch0; read ch0", []uint32{1, 0}},
		{"nor does disabling", enabled + expire + "set SPU_WrEventMask,0; count ch0; read ch0", []uint32{1, 0}},
		{"an event waits to be enabled", expire + "count ch0;" + enabled + "read ch0", []uint32{0, 0x20}},
		{"a pending event that happens again can be read again",
			enabled + expire + "rdch $5,$ch0;" + expire + "count ch0", []uint32{1}},
		{"so can those that an acknowledgement leaves",
			"set SPU_WrEventMask,timer|inbound;" + expire + "read ch0; set SPU_WrEventAck,timer; read ch0",
			[]uint32{0x30, 0x10}},
		{"a word that was read at once has still raised its event",
			"dma sndsig,buf+12,0xf005400c,4; rdch $5,$SPU_RdSigNotify1; set SPU_WrEventMask,signal; count ch0",
			[]uint32{1}},
		{"room in a full queue is an event",
			"set SPU_WrEventMask,queue; count ch0; .rept 16; dma put,buf,0,16384; .endr; read ch0", []uint32{0, 8}},
		{"so is the reading of the mailbox", "set SPU_WrEventMask,outbound; count ch0; read ch0", []uint32{0, 0x80}},
		{"bisled tests the count",
			enabled + expire + "ila $6,1f; bisled $7,$6; stop 2; 1: read ch0; ila $6,2f; bisled $7,$6; count ch0; 2:",
			[]uint32{0x20, 0}},
	})
}

func TestDecrementerRules(t *testing.T) {
	const running = "rdch $6,$SPU_RdDec; pause; rdch $7,$SPU_RdDec; clgt $5,$6,$7; andi $5,$5,1; out $5;"
	const start, acknowledge = "set SPU_WrDec,100000;", "set SPU_WrEventAck,timer;"
	checkChannelRules(t, []channelRule{
		{"acknowledging its disabled event stops it, and a write starts it",
			start + acknowledge + running + start + running, []uint32{0, 1}},
		{"acknowledging its enabled event does not",
			start + "set SPU_WrEventMask,timer;" + acknowledge + running, []uint32{1}},
		{"a stopped one raises nothing",
			"set SPU_WrDec,50;" + acknowledge + "set SPU_WrEventMask,timer; pause; count ch0", []uint32{0}},
		{"nor does writing a negative value",
			"set SPU_WrEventMask,timer; set SPU_WrDec,-1; pause; count ch0", []uint32{0}},
		{"a write keeps an event that was due",
			"set SPU_WrDec,1; pause;" + start + "set SPU_WrEventMask,timer; count ch0", []uint32{1}},
	})
}

func TestTagRules(t *testing.T) {
	const short, long = "dma get,buf,0,128,0;", "dma get,buf+128,0,16384,1;"
	checkChannelRules(t, []channelRule{
		{"all of no groups are complete", "set MFC_WrTagUpdate,all; count ch24", []uint32{1}},
		{"any of them is not, until the mask changes",
			"set MFC_WrTagUpdate,any; count ch24; set MFC_WrTagMask,4; read ch24", []uint32{0, 4}},
		{"a status outlives a later request, which can always be made",
			"set MFC_WrTagMask,3; set MFC_WrTagUpdate,all;" + long + "set MFC_WrTagUpdate,all; count ch23; count ch24",
			[]uint32{1, 1}},
		{"until that is answered",
			"set MFC_WrTagMask,3;" + long + "set MFC_WrTagUpdate,0; set MFC_WrTagUpdate,all; " +
				"pause; read ch24; count ch24",
			[]uint32{3, 0}},
		{"a status is that of the moment when its condition held",
			short + long + "set MFC_WrTagMask,3; set MFC_WrTagUpdate,any; " +
				".rept 4; dfa $9,$9,$9; .endr; pause; read ch24",
			[]uint32{1}},
		{"a later command does not take it back",
			"dma put,buf,0,16; set MFC_WrTagMask,1; set MFC_WrTagUpdate,all; pause 40; dma put,buf,0,16384; count ch24",
			[]uint32{1}},
		{"a status is an event", short + "set SPU_WrEventMask,tag; wait; count ch0", []uint32{1}},
	})
}

func TestListRules(t *testing.T) {
	const stalled = "dma getl,buf,stalling,16; rdch $5,$MFC_RdListStallStat;"
	checkChannelRules(t, []channelRule{
		{"the last element does not stall", "dma getl,buf,short,8; wait; count ch25", []uint32{0}},
		{"a stall is an event",
			"set SPU_WrEventMask,stall; dma getl,buf,stalling,16,3; " +
				"read ch0; read ch25; count ch25; set MFC_WrListStallAck,3",
			[]uint32{2, 8, 0}},
		{"one acknowledgement frees every list of the tag",
			stalled + "dma getl,buf+64,stalling,16; read ch25; set MFC_WrListStallAck,32; wait", []uint32{1}},
		{"it need not follow a read of the status",
			"dma getl,buf,stalling,16; pause 40; set MFC_WrListStallAck,0; wait; read ch25", []uint32{1}},
		{"but one that comes before the stall is lost",
			"dma getl,buf,stalling,16; set MFC_WrListStallAck,0; pause; count ch21; set MFC_WrListStallAck,0",
			[]uint32{15}},
		{"a stalled list holds back a barrier",
			stalled + "dma get+1,buf+64,0,16; pause; count ch21; set MFC_WrListStallAck,0; wait; count ch21",
			[]uint32{14, 16}},
		{"the address of a list wraps", "dma getl,buf,short+0x80000000,8; wait; count ch21", []uint32{16}},
	})
}

func TestOtherChannelRules(t *testing.T) {
	checkChannelRules(t, []channelRule{
		{"a command's parameters stay for the next",
			"il $5,9; stqa $5,buf; dma put,buf,64,16; wait; il $5,0; stqa $5,buf; " +
				"set MFC_Cmd,get; wait; lqa $5,buf; out $5",
			[]uint32{9}},
		{"marks for the performance monitor", "set ch69,1; set ch70,1; set ch71,1; count ch69", []uint32{1}},
		{"a reserved channel counts zero", "count ch5; count ch72; count ch16", []uint32{0, 0, 1}},
		{"SRR0 holds an instruction's address", "set SPU_WrSRR0,-1; read SPU_RdSRR0", []uint32{0x3fffc}},
	})
	_, err := exec(t, newChip(t, "ps3", Options{}), "dma get,buf,0,0x10010", Launch{})
	if err == nil || !strings.Contains(err.Error(), "illegal DMA") {
		t.Errorf("a size of over 16 bits gave %v", err)
	}
}

func TestInterruptRules(t *testing.T) {
	// This handler, at address 0, sends the machine status and the events, and then acknowledges those.
	const handler = "rdch $20,$SPU_RdMachStat; out $20; rdch $20,$ch0; out $20; wrch $SPU_WrEventAck,$20; il $21,1;"
	const timer = "_start: set SPU_WrEventMask,timer; set SPU_WrDec,20;"
	const spin = "1: brz $21,1b;"
	checkChannelRules(t, []channelRule{
		{"an event interrupts a loop, and irete enables the next",
			handler + "irete;" + timer + "enable;" + spin + "read SPU_RdMachStat", []uint32{0, 0x20, 1}},
		{"iret does not", handler + "iret;" + timer + "enable;" + spin + "read SPU_RdMachStat", []uint32{0, 0x20, 0}},
		{"an event waits for interrupts to be enabled, and SRR0 has the next instruction",
			handler + "iret;" + timer + "pause; out $21; enable; " +
				"1: rdch $5,$SPU_RdSRR0; ila $6,1b; sf $5,$6,$5; out $5",
			[]uint32{0, 0, 0x20, 0}},
		{"a branch can disable them", handler + "iret;" + timer + "enable; ila $6,1f; bid $6; 1: pause; out $21",
			[]uint32{0}},
		{"one that is not taken changes nothing",
			handler + "iret;" + timer + "ila $6,1f; binze $21,$6; 1: pause; out $21", []uint32{0}},
		{"an interrupt leaves the count, so it comes again until the status is read",
			"ai $21,$21,1; ceqi $20,$21,3; brz $20,1f; read ch0; 1: irete;" + timer + "enable; pause; out $21",
			[]uint32{0x20, 3}},
		{"a blocked read is interrupted, and then starts again",
			handler + "rdch $20,$MFC_RdListStallStat; il $20,0; wrch $MFC_WrListStallAck,$20; irete;" +
				"_start: set SPU_WrEventMask,stall; enable; dma getl,buf,stalling,16; wait; out $2",
			[]uint32{0, 2, 1}},
	})
}

func TestStatusFlagsInWholePrograms(t *testing.T) {
	const overflow = "ilhu $3,0x7f00; fm $3,$3,$3;"
	checkChannelRules(t, []channelRule{
		{"flags are kept from the start", overflow + "br 1f; 1: fscrrd $5; out $5", []uint32{5}},
	})

	// This one writes its own fscrrd $0, and a stop.
	e, err := exec(t, newChip(t, "ps3", Options{}), overflow+"ilhu $4,0x7300; shlqbyi $4,$4,12; il $5,1; "+
		"rotqmbyi $5,$5,-4; or $4,$4,$5; stqa $4,buf; bra buf", Launch{})
	if err != nil || len(e.Warnings) != 1 || !strings.Contains(e.Warnings[0].Error(), "may miss flags") {
		t.Errorf("a late fscrrd gave %v and %v", e.Warnings, err)
	}
}

func TestProfilesDoNotDependOnTranslation(t *testing.T) {
	var translated, interpreted trace.Profile
	for _, options := range []Options{{Profile: &translated}, {Profile: &interpreted, Interpret: true}} {
		source := strings.ReplaceAll("il $6,900; 2: dfa $9,$9,$9; ai $6,$6,-1; brnz $6,2b;"+counter, ";", "\n")
		e, err := exec(t, newChip(t, "ps3", options), source, Launch{SPEs: 3})
		if err != nil {
			t.Fatal(err)
		}
		checkProfile(t, options.Profile, e.Region)
	}
	if !maps.Equal(translated.Samples, interpreted.Samples) {
		t.Error("the profiles differ")
	}
}
