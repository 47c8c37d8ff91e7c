package mfc

import (
	"github.com/cellbench/cellbench/cellmodel/internal/fabric"
	"github.com/cellbench/cellbench/cellmodel/trace"
)

// AddTraffic adds the bytes and bus requests of t to total. op is the opcode of t's command, and target serves t's
// effective address.
func AddTraffic(total *trace.Traffic, op Op, t Transfer, target fabric.Port) {
	bytes := int64(t.Size)
	total.Requests += t.requests()
	if op.IsGet() {
		total.BytesIn += bytes
	} else {
		total.BytesOut += bytes
	}
	if target.IsMemory() {
		total.MemoryBytes += bytes
	}
}

// requests is the number of bus requests in a transfer. A new one starts wherever either address crosses into another
// 128-byte line. If both have the same offset in their lines, they cross together.
func (t Transfer) requests() int64 {
	if t.Size == 0 {
		return 0
	}
	remoteOffset, localOffset := t.lineOffsets()
	lastByte := uint64(t.Size - 1)
	crossings := (remoteOffset + lastByte) / fabric.Line
	if localOffset != remoteOffset {
		crossings += (localOffset + lastByte) / fabric.Line
	}
	return int64(1 + crossings)
}

// lineOffsets returns how far into their lines the effective address and the local-store address lie.
func (t Transfer) lineOffsets() (remote, local uint64) {
	return t.EA % fabric.Line, uint64(t.LS) % fabric.Line
}
