package mfc

import (
	"encoding/binary"

	"github.com/cellbench/cellbench/cellmodel/internal/event"
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/machine"
)

// A rig is the MFCs of a machine, with nothing behind their addresses.
type rig struct {
	events *event.Queue
	fabric *fabric.Fabric
	spes   []*owner
}

// storeOf returns the address of an SPE's local store. Lower addresses are main memory.
func storeOf(spe int) uint64 { return uint64(1+spe) << 32 }

// An owner issues a script of commands as the queue has room, and notes what becomes of them.
type owner struct {
	*MFC
	rig    *rig
	store  []byte
	script []Command
	feeder *event.Timer

	notified []int64 // when, for each completion or stall in turn
	tags     []int   // and of which tag
	moved    []int64 // when, for each transfer
	failure  error
}

func newRig(m *machine.Machine) *rig {
	r := &rig{events: event.NewQueue(), fabric: fabric.New(m)}
	for spe := range m.SPEsPerChip {
		o := &owner{rig: r, store: make([]byte, 2*MaxTransfer)}
		o.MFC = New(m.MFC, o, o.store, spe, r.fabric, r.events)
		o.Watch()
		o.feeder = r.events.NewTimer(spe, o.feed)
		r.spes = append(r.spes, o)
	}
	return r
}

// run returns the cycle in which nothing is left to do.
func (r *rig) run() int64 {
	for _, o := range r.spes {
		o.feed()
	}
	for r.events.Step() {
	}
	return r.events.Now
}

func (o *owner) feed() {
	for len(o.script) > 0 && o.Room() > 0 {
		c := o.script[0]
		c.Issued = max(c.Issued, o.rig.events.Now)
		c.Target = o.Port(c.EA)
		o.script = o.script[1:]
		o.Enqueue(&c)
	}
}

// list writes elements, which all lie in the 4 GiB of base, and returns a command that uses them.
func (o *owner) list(op Op, base uint64, elements ...uint64) Command {
	const at = MaxTransfer
	for i, element := range elements {
		binary.BigEndian.PutUint64(o.store[at+i*ElementSize:], element)
	}
	return Command{Op: op | List, Transfer: Transfer{EA: base + at, Size: len(elements) * ElementSize}}
}

func (o *owner) Admit(Transfer) error { return nil }

// Port puts the pages of main memory from 1 GiB on the second chip.
func (o *owner) Port(ea uint64) fabric.Port {
	if ea >= storeOf(0) {
		return o.rig.fabric.SPE(int(ea>>32) - 1)
	}
	return fabric.Memory(uint8(ea >> 30))
}

func (o *owner) Move(*Command, Transfer) { o.moved = append(o.moved, o.rig.events.Now) }

func (o *owner) Notify(c *Command, _ int, at int64) {
	o.notified = append(o.notified, at)
	o.tags = append(o.tags, c.Tag)
	o.rig.events.Set(o.feeder, at)
}

func (o *owner) Played() {}

func (o *owner) Fail(_ *Command, err error) { o.failure = err }
