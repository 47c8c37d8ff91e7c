package spu

import "github.com/cellbench/cellbench/cellmodel/isa"

// This file is the quick twin of [Core.Interpret]. It carries out a block's steps without issuing them, and then looks
// up what the block costs.

// An action is the part of a step that the quick interpreter needs. No-ops have none, and nor has a block's branch.
type action struct {
	compute    operation
	t, a, b, c *Quad
	flow       isa.Flow
	step       int32 // its index in the block
}

func actionsOf(b *Block) []action {
	actions := make([]action, 0, len(b.Steps))
	for i := range b.Steps {
		s := &b.Steps[i]
		idle := s.Op == isa.Nop || s.Op == isa.Lnop || (s.Flow == isa.Hint && s.Flags == isa.Prefetch)
		if idle || endsBlock(s.Inst) {
			continue
		}
		compute := s.compute
		quicker := common[s.Meaning]
		if quicker != nil && compute != nil && !s.RaisesFlags {
			compute = quicker
		}
		actions = append(actions, action{
			compute: compute,
			t:       s.t,
			a:       s.a,
			b:       s.b,
			c:       s.c,
			flow:    s.Flow,
			step:    int32(i),
		})
	}
	return actions
}

// runQuickly runs blocks from PC, as a [Translator] does.
func (c *Core) runQuickly(limit int64) Ending {
	p, table := &c.Pipeline, &c.transitions
	if !table.Serves(p) {
		c.dropBlocks() // they know their places in the table
		table.Reset(p)
	}
	b := c.BlockAt(c.PC)
	var (
		state  = table.Enter(p)
		budget = p.Budget(limit)
		cycles int32
		causes Tally
	)
	for {
		if b.actions == nil {
			b.actions = actionsOf(b)
			b.indexInTable = table.Add(b)
		}
		guarded := c.act(b.actions)
		if guarded != nil {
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
	c.PC = b.Address(len(b.Steps)) & c.limit
	switch {
	case s.Special:
		return Unfinished
	case s.Flow != isa.Jump && s.Flow != isa.Conditional:
		return FellThrough
	case !c.jump(s):
		return FellThrough
	case c.PC == c.Pipeline.HintTarget:
		return TakenToHint
	}
	return Taken
}

// Finish ends a block that was timed by its transition, and may be the same one of another core's. Unless it is
// Unfinished, PC must be where it leads.
func (c *Core) Finish(b *Block, outcome Outcome) Ending {
	s, pc := b.last, b.lastPC
	if outcome != Unfinished {
		if outcome != FellThrough && c.PC == c.Return {
			return Ending{Reason: Returned, Step: s, PC: pc}
		}
		return Ending{}
	}
	if b.endsAtChannel {
		return c.leave(UsesChannel, s, pc, 0)
	}
	s = c.BlockAt(b.PC).Last() // whose operands are this core's
	if s.Flow == isa.System {
		return c.leave(c.system(s), s, pc, 0)
	}
	return c.branch(s, pc)
}
