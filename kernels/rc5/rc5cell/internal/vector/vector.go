package vector

import "github.com/cellbench/cellbench/cellmodel/spu"

// A Group is four blocks, as they lie in memory.
type Group struct{ First, Second spu.Uchar16 }

// A Pair is two words in each of four lanes: the halves of four blocks, or the two keys of a round for those blocks.
type Pair struct{ A, B spu.Uint4 }

// load returns the first words of the four blocks in A, and their second words in B. It reverses each word's bytes,
// since RC5 is little-endian and the SPU is big-endian.
//
// A shuffle's pattern gives the source of each byte of the result: 0 to 15 in one operand, and 16 to 31 in the next.
func (g *Group) load() Pair {
	firstWords := spu.Uchar16{3, 2, 1, 0, 11, 10, 9, 8, 19, 18, 17, 16, 27, 26, 25, 24}
	secondWords := spu.Uchar16{7, 6, 5, 4, 15, 14, 13, 12, 23, 22, 21, 20, 31, 30, 29, 28}
	a := spu.Shuffle(g.First, g.Second, firstWords)
	b := spu.Shuffle(g.First, g.Second, secondWords)
	return Pair{spu.Cast[spu.Uint4](a), spu.Cast[spu.Uint4](b)}
}

// store is the inverse of load.
func (g *Group) store(x Pair) {
	a, b := spu.Cast[spu.Uchar16](x.A), spu.Cast[spu.Uchar16](x.B)
	firstBlocks := spu.Uchar16{3, 2, 1, 0, 19, 18, 17, 16, 7, 6, 5, 4, 23, 22, 21, 20}
	lastBlocks := spu.Uchar16{11, 10, 9, 8, 27, 26, 25, 24, 15, 14, 13, 12, 31, 30, 29, 28}
	g.First = spu.Shuffle(a, b, firstBlocks)
	g.Second = spu.Shuffle(a, b, lastBlocks)
}

func (x Pair) plus(key Pair) Pair  { return Pair{spu.Add(x.A, key.A), spu.Add(x.B, key.B)} }
func (x Pair) minus(key Pair) Pair { return Pair{spu.Sub(x.A, key.A), spu.Sub(x.B, key.B)} }

// round applies one round of encryption. It takes six instructions, each of which depends on the one before. Rl
// rotates each lane of its first operand to the left, by that lane of its second.
func (x Pair) round(key Pair) Pair {
	a := spu.Add(spu.Rl(spu.Xor(x.A, x.B), x.B), key.A)
	b := spu.Add(spu.Rl(spu.Xor(x.B, a), a), key.B)
	return Pair{a, b}
}

// undo is the inverse of round. It takes eight instructions, since the SPU rotates only to the left.
func (x Pair) undo(key Pair) Pair {
	b := spu.Xor(rotateRight(spu.Sub(x.B, key.B), x.A), x.A)
	a := spu.Xor(rotateRight(spu.Sub(x.A, key.A), b), b)
	return Pair{a, b}
}

func rotateRight(x, count spu.Uint4) spu.Uint4 { return spu.Rl(x, spu.Sub(spu.Uint4{}, count)) }

// fourRounds applies four rounds of encryption.
func (x Pair) fourRounds(keys *[4]Pair) Pair {
	return x.round(keys[0]).round(keys[1]).round(keys[2]).round(keys[3])
}

// undoFour is the inverse of fourRounds.
func (x Pair) undoFour(keys *[4]Pair) Pair {
	return x.undo(keys[3]).undo(keys[2]).undo(keys[1]).undo(keys[0])
}

// EncryptSIMD encrypts the groups in place, with one round in each iteration of the inner loop. keys[0] is added before
// the first round, and keys[i] belongs to round i.
func EncryptSIMD(keys []Pair, groups []Group) {
	for g := range groups {
		x := groups[g].load().plus(keys[0])
		for i := 1; i < len(keys); i++ {
			x = x.round(keys[i])
		}
		groups[g].store(x)
	}
}

// DecryptSIMD is the inverse of EncryptSIMD.
func DecryptSIMD(keys []Pair, groups []Group) {
	for g := range groups {
		x := groups[g].load()
		for i := len(keys) - 1; i >= 1; i-- {
			x = x.undo(keys[i])
		}
		groups[g].store(x.minus(keys[0]))
	}
}

// EncryptUnrolled is EncryptSIMD with four rounds in each iteration, as in the library that Bader's slides on fast
// transforms describe. A second loop does any rounds that are left over. It is marked as unlikely, since the usual
// twelve rounds leave none.
func EncryptUnrolled(keys []Pair, groups []Group) {
	for g := range groups {
		x := groups[g].load().plus(keys[0])
		rest := keys[1:]
		for ; len(rest) >= 4; rest = rest[4:] {
			x = x.fourRounds((*[4]Pair)(rest))
		}
		for ; spu.Expect(len(rest) > 0, false); rest = rest[1:] {
			x = x.round(rest[0])
		}
		groups[g].store(x)
	}
}

// DecryptUnrolled is the inverse of EncryptUnrolled.
func DecryptUnrolled(keys []Pair, groups []Group) {
	for g := range groups {
		x := groups[g].load()
		end := len(keys)          // the rounds still to undo have keys[1:end]
		for ; end > 4; end -= 4 { // while four or more are left
			x = x.undoFour((*[4]Pair)(keys[end-4:]))
		}
		for ; spu.Expect(end > 1, false); end-- {
			x = x.undo(keys[end-1])
		}
		groups[g].store(x.minus(keys[0]))
	}
}
