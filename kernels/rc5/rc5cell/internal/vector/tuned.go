package vector

// Each of a group's instructions waits for the one before, which leaves the pipeline mostly empty. So the tuned code
// makes passes over all the groups. Each pass is a loop with no inner loop, which the compiler can software-pipeline:
// it overlaps the iterations of several groups.
//
// One long pass adds the first keys and does the usual twelve rounds, and each further round has a pass of its own.
// With fewer than twelve rounds there is no long pass: one pass adds the first keys, and then every round has its own.

// longPassRounds is the number of rounds in the long pass, which takes them in three sets of four.
const longPassRounds = 12

// EncryptTuned encrypts the groups in place, overlapping the rounds of several groups. keys[0] is added before the
// first round, and each later Pair has the keys of one round.
func EncryptTuned(keys []Pair, groups []Group) {
	first, rest := keys[0], keys[1:]
	if len(rest) < longPassRounds {
		for g := range groups {
			groups[g].store(groups[g].load().plus(first))
		}
	} else {
		// The loop's stores cannot change these copies, so they stay in registers.
		early := [4]Pair(rest)
		middle := [4]Pair(rest[4:])
		late := [4]Pair(rest[8:])
		for g := range groups {
			x := groups[g].load().plus(first)
			groups[g].store(x.fourRounds(&early).fourRounds(&middle).fourRounds(&late))
		}
		rest = rest[longPassRounds:]
	}
	for _, key := range rest {
		for g := range groups {
			groups[g].store(groups[g].load().round(key))
		}
	}
}

// DecryptTuned is the inverse of EncryptTuned.
func DecryptTuned(keys []Pair, groups []Group) {
	first, rest := keys[0], keys[1:]
	// First undo the rounds that had passes of their own: those after the twelfth, or all of them if there are fewer
	// than twelve.
	for len(rest) != longPassRounds && len(rest) > 0 {
		key := rest[len(rest)-1]
		rest = rest[:len(rest)-1]
		for g := range groups {
			groups[g].store(groups[g].load().undo(key))
		}
	}
	if len(rest) == 0 { // there was no long pass
		for g := range groups {
			groups[g].store(groups[g].load().minus(first))
		}
		return
	}
	// As in EncryptTuned, these copies stay in registers.
	early := [4]Pair(rest)
	middle := [4]Pair(rest[4:])
	late := [4]Pair(rest[8:])
	for g := range groups {
		x := groups[g].load().undoFour(&late).undoFour(&middle).undoFour(&early)
		groups[g].store(x.minus(first))
	}
}
