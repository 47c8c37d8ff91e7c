package asm

import (
	"slices"

	"github.com/cellbench/cellbench/cellmodel/isa"
)

// Pipeline runs body n times with the trips overlapped (modulo scheduling), so
// that a trip takes about as many cycles as it has instructions on its busier
// pipe, whatever their latencies.
//
// The body is straight-line code. A trip must not load or store what another
// stores. Registers made in the body are private to a trip, and do not outlive
// the loop; those from outside carry values between trips, through
// [Builder.To]. A pointer that is only a base of lqd and stqd, and is advanced
// by one ai, is nearly free: its steps are folded into the displacements.
func (b *Builder) Pipeline(n int, body func()) {
	block := b.blocks[len(b.blocks)-1]
	start, firstLocal, blocks := len(block.insts), Reg(len(b.registers)), len(b.blocks)
	body()
	if len(b.blocks) != blocks {
		b.fail(here(), "the body of a Pipeline cannot branch, loop or call")
		return
	}
	trip, at, local := slices.Clone(block.insts[start:]), here(), map[Reg]bool{}
	for i := range trip {
		if r := trip[i].result(); r >= firstLocal {
			local[r], b.registers[r].private = true, true
		}
	}
	for _, fold := range []bool{true, false} {
		b.blocks, block.insts = b.blocks[:blocks], block.insts[:start]
		if n <= 0 || len(trip) == 0 {
			return
		}
		l := &overlap{Builder: b.To(0), body: slices.Clone(trip), site: at, local: local}
		if fold {
			l.foldPointers()
		}
		l.place()
		l.expand(n)
		// The trips in flight may span more bytes than a displacement can.
		if !slices.ContainsFunc(b.blocks[blocks-1:], (*Label).overreaches) {
			return
		}
	}
}

func (l *Label) overreaches() bool {
	return slices.ContainsFunc(l.insts, func(in inst) bool { return (in.op == isa.Lqd || in.op == isa.Stqd) && !reaches(in.imm) })
}

// An overlap is a loop being pipelined. Instruction i of trip t issues in cycle
// at[i] + t*interval.
type overlap struct {
	*Builder
	site     site
	body     []inst
	local    map[Reg]bool
	pointers []*pointer
	at       []int
	interval int
	copies   int // of each private register; also the trips in one pass of the loop
	names    map[[2]int]Reg
}

// A pointer is a register whose steps are folded into displacements.
type pointer struct {
	reg      Reg
	step     int // a trip
	advanced int // so far, in the code being emitted
}

func (l *overlap) foldPointers() {
	for i := 0; i < len(l.body); i++ {
		step := l.body[i]
		otherUse := func(in inst) bool {
			sources := in.sources()
			base := (in.op == isa.Lqd || in.op == isa.Stqd) && in.rt != step.rt && in.imm > -4096 && in.imm < 4096
			return !base && (slices.Contains(sources[:], step.rt) || in.result() == step.rt)
		}
		if step.op != isa.Ai || step.rt != step.ra || l.local[step.rt] || step.imm%16 != 0 ||
			slices.ContainsFunc(l.body[:i], otherUse) || slices.ContainsFunc(l.body[i+1:], otherUse) {
			continue
		}
		l.pointers = append(l.pointers, &pointer{reg: step.rt, step: step.imm})
		l.body = slices.Delete(l.body, i, i+1)
		for j := i; j < len(l.body); j++ {
			if l.body[j].ra == step.rt {
				l.body[j].imm += step.imm
			}
		}
		i--
	}
}

// rename returns an instruction on one copy of the private registers.
func (l *overlap) rename(in inst, copy int) inst {
	for _, r := range []*Reg{&in.rt, &in.ra, &in.rb, &in.rc} {
		if key := [2]int{int(*r), copy}; l.local[*r] {
			if l.names[key] == 0 {
				l.names[key] = l.newReg(l.registers[*r].site, -1)
			}
			*r = l.names[key]
		}
	}
	return in
}

// place finds the shortest interval at which the trips fit together.
func (l *overlap) place() {
	n := len(l.body)
	l.names = map[[2]int]Reg{}
	twice := slices.Clone(l.body)
	var load [2]int
	for _, in := range l.body {
		twice = append(twice, l.rename(in, 1))
		load[pipe(&in)]++
	}
	edges := l.dependences(twice, max(n, 1))
	l.interval = max(load[0], load[1], 1)
	if l.timing.SingleIssue {
		l.interval = max(n, 1)
	}
	for l.interval += (l.interval*l.relax + 99) / 100; !l.fit(edges); {
		l.interval += 1 + l.interval/100
	}
	l.copies = 1
	born := map[Reg]int{}
	for i, in := range l.body {
		if _, ok := born[in.result()]; !ok {
			born[in.result()] = l.at[i]
		}
		for _, r := range []Reg{in.rt, in.ra, in.rb, in.rc} {
			if l.local[r] {
				l.copies = max(l.copies, (l.at[i]-born[r])/l.interval+1)
			}
		}
	}
	// Unroll further until counting and advancing cost under half a percent.
	const smallLoop, largeLoop = 32, 512 // cycles
	for unit := l.copies; l.copies*l.interval < largeLoop; l.copies += unit {
		overhead := max(len(l.pointers)+1-l.copies*(l.interval-load[0]), 1-l.copies*(l.interval-load[1]))
		if l.timing.SingleIssue {
			overhead = len(l.pointers) + 2 // with the count and the branch
		}
		reach := slices.ContainsFunc(l.pointers, func(p *pointer) bool { return max(p.step, -p.step)*(l.copies+unit) > 2048 })
		if reach || l.copies*l.interval >= max(smallLoop, 200*overhead) {
			break
		}
	}
}

// fit places each instruction, in the author's order, in the first cycle that
// suits it and that no other trip uses. One that comes too early for the
// previous trip is held back in the next attempt.
func (l *overlap) fit(edges [][]edge) bool {
	const attempts = 24
	n := len(l.body)
	earliest := make([]int, n)
	for i := range earliest {
		earliest[i] = i * l.interval / n // keeps lifetimes near those of the author's order
	}
	l.at = make([]int, n)
	for range attempts {
		taken := make([][2]bool, l.interval)
		for i := range l.body {
			at, side := earliest[i], pipe(&l.body[i])
			for _, e := range edges[i] {
				at = max(at, l.at[e.from]+e.delay)
			}
			for taken[at%l.interval][side] {
				at++
			}
			l.at[i], taken[at%l.interval][side] = at, true
			if l.timing.SingleIssue {
				taken[at%l.interval] = [2]bool{true, true}
			}
		}
		fits := true
		for i := range l.body {
			for _, e := range edges[n+i] {
				if e.from < n && l.at[i]+l.interval < l.at[e.from]+e.delay {
					earliest[i], fits = max(earliest[i], l.at[e.from]+e.delay-l.interval), false
				}
			}
		}
		if fits {
			return true
		}
	}
	return false
}

// expand emits n trips: the cycles before the pipeline is full and after it
// starts to empty as ordinary code, and those between as a loop.
func (l *overlap) expand(n int) {
	slots := make([][2]int, l.interval) // instruction plus one
	length := 0
	for i, at := range l.at {
		slots[at%l.interval][pipe(&l.body[i])], length = i+1, max(length, at+1)
	}
	issue := func(cycle int) (b bundle) {
		for side, slot := range slots[cycle%l.interval] {
			if slot == 0 || cycle < l.at[slot-1] || cycle-l.at[slot-1] >= n*l.interval {
				continue
			}
			trip := (cycle - l.at[slot-1]) / l.interval
			in := l.rename(l.body[slot-1], trip%l.copies)
			for _, p := range l.pointers {
				if in.ra == p.reg {
					in.imm += trip*p.step - p.advanced
				}
			}
			b[side] = &in
		}
		return b
	}
	straight := func(from, to int) {
		block := l.blocks[len(l.blocks)-1]
		for cycle := from; cycle < to; cycle++ {
			for _, p := range l.pointers { // keep displacements within reach
				if ahead := min(cycle/l.interval, n)*p.step - p.advanced; ahead > 3072 || ahead < -3072 {
					l.advance(p, ahead)
				}
			}
			block.insts = append(block.insts, issue(cycle).insts()...)
		}
	}
	full, period := max(length-l.interval, 0), l.copies*l.interval
	passes := (n*l.interval - full) / period
	if passes < 2 {
		full, passes = 0, 0
	}
	straight(0, full)
	if passes > 0 {
		l.loop(passes, func(cycle int) bundle { return issue(full + cycle) })
	}
	straight(full+passes*period, (n-1)*l.interval+length)
	for _, p := range l.pointers {
		l.advance(p, n*p.step-p.advanced)
	}
}

func (l *overlap) advance(p *pointer, by int) {
	if p.advanced += by; by >= -512 && by < 512 {
		l.To(p.reg).Ai(p.reg, by)
	} else { // not a constant of the routine, which would hold a register throughout
		l.To(p.reg).A(p.reg, l.immediate(by))
	}
}

func (l *overlap) immediate(v int) Reg {
	if v == int(int16(v)) {
		return l.Il(v)
	}
	return l.Iohl(l.Ilhu(v>>16&0xffff), v&0xffff)
}

// loop emits the steady state, with the count and the pointers' steps in idle
// slots of the even pipe if there are any.
func (l *overlap) loop(passes int, issue func(cycle int) bundle) {
	left, top := l.counter(passes), new(Label)
	chores := []inst{{op: isa.Ai, rt: left, ra: left, imm: -1, site: l.site}}
	for _, p := range l.pointers {
		step := inst{op: isa.Ai, rt: p.reg, ra: p.reg, imm: l.copies * p.step, site: l.site}
		if step.imm < -512 || step.imm >= 512 {
			step.op, step.rb, step.imm = isa.A, l.immediate(step.imm), 0
		}
		chores = append(chores, step)
	}
	period, idle := l.copies*l.interval, 0
	for cycle := range period {
		if issue(cycle)[0] == nil {
			idle++
		}
	}
	done := 0
	chore := func() *inst {
		if done++; done > 1 {
			p := l.pointers[done-2]
			p.advanced += l.copies * p.step
		}
		return &chores[done-1]
	}
	for done < len(chores)-idle {
		top.bundles = append(top.bundles, bundle{chore()})
	}
	for cycle := range period {
		b := issue(cycle)
		if b[0] == nil && done < len(chores) {
			even := chore()
			b = issue(cycle) // with the displacement that the step implies
			if b[0] = even; b[1] != nil && b[1].ra == even.rt {
				top.bundles, b[0] = append(top.bundles, bundle{even}), nil
			}
		}
		if b != (bundle{}) {
			top.bundles = append(top.bundles, b)
		}
	}
	if top.bundles[len(top.bundles)-1][1] != nil {
		top.bundles = append(top.bundles, bundle{})
	}
	top.bundles[len(top.bundles)-1][1] = &inst{op: isa.Brnz, rt: left, target: top, site: l.site}
	for _, b := range top.bundles {
		top.insts = append(top.insts, b.insts()...)
	}
	for _, p := range l.pointers {
		p.advanced += (passes - 1) * l.copies * p.step
	}
	top.likely = true
	l.Place(top)
	l.Fence()
}

func (b bundle) insts() (list []inst) {
	for _, in := range b {
		if in != nil {
			list = append(list, *in)
		}
	}
	return list
}
