package ir

// This file folds the operations that take a register apart or put one together. Like [Builder.fold], each fold returns
// a simpler value that is equal, or nil if it finds none.

// foldJoin folds the doubleword whose words are high and low.
func (b *Builder) foldJoin(high, low *Value) *Value {
	if high.Op == Const && low.Op == Const {
		h, l := uint32(high.Int), uint32(low.Int)
		return b.Words(h, l, h, l)
	}
	// Joining the two words that Split made gives the original doubleword.
	if high.extractsWordAt(0) && low.extractsWordAt(Word) && high.Args[0] == low.Args[0] {
		return high.Args[0]
	}
	return nil
}

// extractsWordAt reports whether v is an Extract of the word that starts at the byte offset.
func (v *Value) extractsWordAt(offset int32) bool {
	return v.Op == Extract && v.Int == offset && v.Memory.Size == Word
}

// foldExtract folds the element of quad that starts at the byte offset, and has the size and sign of m.
func (b *Builder) foldExtract(quad *Value, offset int, m Memory) *Value {
	if bytes, ok := quad.Contents(); ok {
		return b.Decode(bytes[offset:], m)
	}
	insertsSameSize := quad.Op == Insert && quad.Memory.Size == m.Size
	switch {
	case m.Size == Doubleword && offset == 0: // already where a scalar is kept; see PreferredOffset
		return quad
	case quad.Op == Join && m.Size == Word:
		// Only the first eight bytes of a Join are defined. For the others, this gives what package emit would: a
		// second copy of the doubleword.
		inDoubleword := offset % Doubleword
		return quad.Args[inDoubleword/Word]
	case insertsSameSize && int(quad.Int) != offset: // another element, which cannot overlap: both are aligned
		return b.Extract(quad.Args[0], offset, m)
	case insertsSameSize && m.Size >= Word: // the same element, with no extension
		return quad.Args[1]
	}
	return nil
}

// foldInsert folds an Insert of a constant into a constant.
func (b *Builder) foldInsert(v *Value) *Value {
	quad, quadKnown := v.Args[0].Contents()
	element, elementKnown := v.Args[1].Contents()
	if !quadKnown || !elementKnown {
		return nil
	}
	size := v.Memory.Size
	start := PreferredOffset(size) // where the element lies in its own register
	copy(quad[v.Int:], element[start:start+size])
	return b.Quad(quad)
}
