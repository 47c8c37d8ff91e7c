package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// This file is the quick twin of [Core.Interpret]. It carries out a block's steps without issuing them, and then looks
// up what the block costs.

// An action is the part of a step that the quick interpreter needs. No-ops have none, and nor has a block's branch.
type action struct {
	compute operation // nil unless the flow is Compute
	places
	flow isa.Flow
	step int32 // its index in the block
}

// actionsOf returns a block's actions. The slice is never nil.
func (c *Core) actionsOf(b *Block) []action {
	actions := make([]action, 0, len(b.Steps))
	for i := range b.Steps {
		s := &b.Steps[i]
		idle := s.Op == isa.Nop || s.Op == isa.Lnop || (s.Flow == isa.Hint && s.Flags == isa.Prefetch)
		if idle || endsBlock(s.Inst) {
			continue
		}
		actions = append(actions, action{
			compute: c.computationOf(s),
			places:  c.placesOf(s),
			flow:    s.Flow,
			step:    int32(i),
		})
	}
	return actions
}

// computationOf returns what computes a step, or nil unless its Flow is Compute.
func (c *Core) computationOf(s *Step) operation {
	switch {
	case s.Flow != isa.Compute:
		return nil
	case s.RaisesFlags:
		return func(_, _, _, _ *Quad) { c.Compute(s) }
	}
	return c.operationFor(s.Meaning)
}

// runQuickly runs blocks from PC, as a [Translator] does.
func (c *Core) runQuickly(limit int64) Ending {
	p, table := &c.Pipeline, &c.transitions
	if !table.Serves(p) {
		c.dropBlocks() // their indexInTable will be stale
		table.Reset(p)
	}
	b := c.BlockAt(c.PC)
	var (
		state  = table.Enter(p)
		budget = p.Budget(limit)
		cycles int32 // since the pipeline was last up to date
		causes Tally // of those cycles
	)
	for {
		if b.actions == nil {
			b.actions = c.actionsOf(b)
			b.lastOperands = c.placesOf(b.last)
			b.indexInTable = table.Add(b)
		}
		guarded := c.act(b.actions)
		if guarded != nil { // the plain interpreter takes over from that step
			table.Leave(p, int64(cycles), &causes, state)
			p.Replay(b, int(guarded.step))
			return c.Interpret(b, int(guarded.step))
		}

		outcome := c.follow(b)
		way := WayOf(b.indexInTable, outcome)
		slot := table.slotOf(state, way)
		if table.Slots[slot].From == 0 {
			slot = table.Learn(state, way)
		}
		transition := &table.Slots[slot]
		state = transition.To
		cycles += transition.Cycles
		causes.add(&transition.Causes)
		if table.Counts != nil {
			table.Counts[slot]++
		}

		if cycles >= budget || outcome == Unfinished || c.PC == c.Return {
			table.Leave(p, int64(cycles), &causes, state)
			return c.Finish(b, outcome)
		}
		next := &b.successors[outcome]
		if *next == nil || (*next).PC != c.PC {
			*next = c.BlockAt(c.PC)
		}
		b = *next
	}
}

// act carries out actions up to the first that meets a guard or cannot latch, and returns that one, or nil.
func (c *Core) act(actions []action) *action {
	for i := range actions {
		s := &actions[i]
		if s.compute != nil {
			s.compute(s.t, s.a, s.b, s.c)
			continue
		}
		address := c.quadAddress(s.a, s.b)
		switch s.flow {
		case isa.Load:
			if c.guards[address/isa.Quadword] >= OneGet {
				return s
			}
			s.t.Load(c.quadAt(address))
		case isa.Store:
			if c.guards[address/isa.Quadword] != 0 {
				return s
			}
			s.t.Store(c.quadAt(address))
		case isa.System:
			if !c.tryLatch(s.t, s.a) {
				return s
			}
		case isa.Hint:
			c.Pipeline.HintTarget = c.targetAddress(s.a, s.b)
		}
	}
	return nil
}

// follow moves PC past a block whose actions are done.
func (c *Core) follow(b *Block) Outcome {
	s := b.Last()
	c.PC = b.Address(len(b.Steps)) & c.addressMask
	switch {
	case s.Special:
		return Unfinished
	case s.Flow != isa.Jump && s.Flow != isa.Conditional:
		return FellThrough
	}
	taken := c.jump(s, &b.lastOperands)
	switch {
	case !taken:
		return FellThrough
	case c.PC == c.Pipeline.HintTarget:
		return TakenToHint
	}
	return Taken
}

// Finish ends a block that was timed by its transition. It may be another core's block of the same code. Unless it is
// Unfinished, PC must be where it leads.
func (c *Core) Finish(b *Block, outcome Outcome) Ending {
	s, pc := b.last, b.lastPC
	switch {
	case outcome == FellThrough:
		return Ending{}
	case outcome != Unfinished && c.PC == c.Return:
		return Ending{Reason: Returned, Step: s, PC: pc}
	case outcome != Unfinished:
		return Ending{}
	case s.Op == isa.Rdch || s.Op == isa.Wrch: // the usual case, which needs no operands
		return c.leave(UsesChannel, s, pc, 0)
	case s.Flow == isa.System:
		return c.leave(c.system(s), s, pc, 0)
	}
	return c.branch(s, pc)
}
