// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Or returns the text `did you mean "CHOICE"?` for the choice that is nearest to word in edit distance, ignoring case.
// Of equally near choices, it takes the first. If no choice is near, it returns advice.
func Or(word string, choices []string, advice string) string {
	const longest = 100 // bytes; a longer word is cut off, since it would be slow to compare
	word = word[:min(len(word), longest)]
	word = strings.ToLower(word)
	letters := utf8.RuneCountInString(word)
	// A choice is near if it takes at most one edit, plus one for every few letters. The edits must also be fewer than
	// the letters, or any one-letter word would be near any other.
	const lettersPerEdit = 4
	mostEdits := min(1+letters/lettersPerEdit, letters-1)
	text := advice
	for _, choice := range choices {
		edits := distance(word, strings.ToLower(choice))
		if edits <= mostEdits {
			mostEdits = edits - 1 // only a nearer choice replaces this one
			text = fmt.Sprintf("did you mean %q?", choice)
		}
	}
	return text
}

// distance returns the fewest edits that turn word into choice, or into the part of choice after its first dot: users
// may write dp_stall for spu.dp_stall.
func distance(word, choice string) int {
	edits := levenshtein.ComputeDistance(word, choice)
	_, afterDot, hasDot := strings.Cut(choice, ".")
	if hasDot {
		edits = min(edits, levenshtein.ComputeDistance(word, afterDot))
	}
	return edits
}

// OneOf is like Or, with a list of the choices as the advice.
func OneOf(word string, choices []string) string {
	return Or(word, choices, "use one of "+strings.Join(choices, ", "))
}
