package codec

// A code is a Huffman code for writing one alphabet. Its arrays are indexed by symbol, and have room for the largest
// alphabet, which is that of the fixed literal code.
type code struct {
	counts  [fixedLiterals]uint16 // how often the block uses each symbol
	lengths [fixedLiterals]uint8  // in bits; 0 for a symbol that has no code
	words   [fixedLiterals]uint16 // each symbol's code word, with its first bit lowest
}

// A forest is scratch space for building a Huffman tree. Its first nodes are the leaves, in order of rising weight.
type forest struct {
	leaves [literalSymbols]uint32 // each has its symbol in the lowest symbolBits, and its count above them

	// These are indexed by node. A weight fits 16 bits, since a block has at most Chunk tokens and its end.
	weights [2 * literalSymbols]uint16
	parents [2 * literalSymbols]uint16
	depths  [2 * literalSymbols]uint8
}

// symbolBits is the width of the symbol in a leaf.
const symbolBits = 9

// fit sets c.lengths to a Huffman code for c.counts[:symbols], with no length over limit. It builds the Huffman tree,
// and while that is too deep, halves the weights and builds it again. After halving, the code may not be optimal.
func (c *code) fit(f *forest, symbols, limit int) {
	leaves := f.makeLeaves(c.counts[:symbols])
	for {
		depth := f.buildTree(len(leaves))
		if depth <= limit {
			break
		}
		// Flatter weights make a shallower tree. Halving keeps them in order.
		for i := range leaves {
			f.weights[i] = (f.weights[i] + 1) / 2
		}
	}
	clear(c.lengths[:])
	for i, leaf := range leaves {
		symbol := lowBits(leaf, symbolBits)
		c.lengths[symbol] = f.depths[i]
	}
}

// makeLeaves makes a leaf for each symbol that is used, and returns the leaves sorted by count. It adds unused symbols
// if there are fewer than two leaves, since a complete code needs two.
func (f *forest) makeLeaves(counts []uint16) []uint32 {
	n := 0
	for symbol, count := range counts {
		if count > 0 {
			f.leaves[n] = uint32(count)<<symbolBits | uint32(symbol)
			n++
		}
	}
	for symbol := 0; n < 2; symbol++ {
		if counts[symbol] == 0 {
			f.leaves[n] = uint32(symbol)
			n++
		}
	}
	leaves := f.leaves[:n]
	shellSort(leaves)
	for i, leaf := range leaves {
		f.weights[i] = uint16(leaf >> symbolBits)
	}
	return leaves
}

// shellSort sorts keys into rising order. Code that is compiled for the SPU cannot import package slices or sort.
func shellSort(keys []uint32) {
	for gap := 40; gap > 0; gap /= 3 { // Knuth's gaps: 40, 13, 4 and 1
		for i := gap; i < len(keys); i++ {
			key := keys[i]
			j := i
			for ; j >= gap && keys[j-gap] > key; j -= gap {
				keys[j] = keys[j-gap]
			}
			keys[j] = key
		}
	}
}

// buildTree joins the two lightest nodes until one is left, sets f.depths, and returns the tree's depth. Joined nodes
// are made in order of weight, so the lightest node is always the next leaf or the next joined node.
func (f *forest) buildTree(leaves int) int {
	root := 2*leaves - 2 // the last node, as there are leaves-1 joins
	nextLeaf, nextJoined := 0, leaves
	for node := leaves; node <= root; node++ {
		weight := uint16(0)
		for range 2 {
			child := nextJoined
			noneJoined := nextJoined == node // no joined node is waiting for a parent
			if nextLeaf < leaves && (noneJoined || f.weights[nextLeaf] <= f.weights[nextJoined]) {
				child = nextLeaf
				nextLeaf++
			} else {
				nextJoined++
			}
			weight += f.weights[child]
			f.parents[child] = uint16(node)
		}
		f.weights[node] = weight
	}
	f.depths[root] = 0
	for node := root - 1; node >= 0; node-- {
		f.depths[node] = f.depths[f.parents[node]] + 1
	}
	return int(f.depths[0]) // the lightest leaf is the deepest
}

// assign sets c.words to the canonical code that c.lengths[:symbols] imply.
func (c *code) assign(symbols int) {
	var counts, next perLength
	countCodes(&counts, c.lengths[:symbols])
	firstCodes(&next, &counts)
	for symbol, length := range c.lengths[:symbols] {
		if length > 0 {
			c.words[symbol] = reversed(next[length], length)
			next[length]++
		}
	}
}

// bits returns how many bits the block's symbols take in this code, without their extra bits.
func (c *code) bits(symbols int) int {
	total := 0
	for symbol, count := range c.counts[:symbols] {
		total += int(count) * int(c.lengths[symbol])
	}
	return total
}

// listed returns how many of c.lengths[:symbols] a header must give: all but the zeros at the end. The code must have
// been fitted, so that some length is not zero.
func (c *code) listed(symbols int) int {
	for c.lengths[symbols-1] == 0 {
		symbols--
	}
	return symbols
}
