package gzip

import "math/rand/v2"

// Text makes up n bytes that compress much as English prose does: sentences of invented words, some far commoner than
// others, in phrases that recur. The bytes depend only on the seed, and a shorter text is the start of a longer one.
// The numbers in this file are choices, not statistics of English.
func Text(n int, seed uint64) []byte {
	const (
		lineLength    = 72
		followers     = 3  // each word has this many words that often follow it
		followPercent = 55 // how often the next word is one of those followers
		sentenceWords = 24 // on average
	)
	random := rand.New(rand.NewPCG(seed, 0))
	words := make([]string, 1<<vocabularyBits)
	followersOf := make([][followers]int, len(words))
	for rank := range words {
		words[rank] = inventWord(random, rank)
		for i := range followers {
			followersOf[rank][i] = drawRank(random)
		}
	}
	text := make([]byte, 0, n+lineLength) // with room for the word that passes n
	rank := 0                             // of the latest word
	lineStart := 0
	for len(text) < n {
		if random.IntN(100) < followPercent {
			rank = followersOf[rank][random.IntN(followers)]
		} else {
			rank = drawRank(random)
		}
		text = append(text, words[rank]...)
		switch random.IntN(sentenceWords) { // an average sentence has one full stop and two commas
		case 0:
			text = append(text, '.')
		case 1, 2:
			text = append(text, ',')
		}
		if len(text)-lineStart < lineLength {
			text = append(text, ' ')
		} else {
			text = append(text, '\n')
			lineStart = len(text)
		}
	}
	return text[:n]
}

// vocabularyBits is the base-2 logarithm of the number of words.
const vocabularyBits = 11

// drawRank returns the rank of a random word, roughly by Zipf's law: the ranges 1, 2-3, 4-7 and so on are equally
// likely.
func drawRank(random *rand.Rand) int {
	least := 1 << random.IntN(vocabularyBits)
	return least + random.IntN(least)
}

// inventWord returns a word of alternating consonants and vowels. Words of higher rank are longer, and a few start with
// a capital.
func inventWord(random *rand.Rand, rank int) string {
	const (
		shortest        = 2  // letters
		commonWords     = 8  // beyond these, each doubling of the rank may add a letter
		wordsPerCapital = 10 // one in so many has a capital

		// A letter is repeated to make it commoner.
		consonants = "tttnnnssshhrrrddllcmwfgypbvk"
		vowels     = "eeeeaaaooiiu"
	)
	letters := [2]string{consonants, vowels}
	length := shortest + random.IntN(2)
	for rarity := rank / commonWords; rarity > 0; rarity /= 2 {
		length += random.IntN(2)
	}
	word := make([]byte, length)
	first := random.IntN(2) // which of the two kinds of letter starts the word
	for i := range word {
		choices := letters[(first+i)%2]
		word[i] = choices[random.IntN(len(choices))]
	}
	if random.IntN(wordsPerCapital) == 0 {
		word[0] -= 'a' - 'A'
	}
	return string(word)
}
