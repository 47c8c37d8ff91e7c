// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Or returns the text `did you mean "CHOICE"?` for the choice that is nearest to word in edit distance. If no choice is
// near, it returns advice.
func Or(word string, choices []string, advice string) string {
	const longest = 100 // a longer word is cut off, since it would be slow to compare
	word = strings.ToLower(word[:min(len(word), longest)])
	// A choice is near if it takes one edit, and one more for every few letters.
	const lettersPerEdit = 4
	mostEdits := 1 + len(word)/lettersPerEdit
	for _, choice := range choices {
		_, withoutSection, _ := strings.Cut(choice, ".") // users may write dp_stall for spu.dp_stall
		edits := min(levenshtein.ComputeDistance(word, choice), levenshtein.ComputeDistance(word, withoutSection))
		if edits <= mostEdits && edits < len(word) {
			mostEdits = edits - 1 // only a nearer choice replaces this one
			advice = fmt.Sprintf("did you mean %q?", choice)
		}
	}
	return advice
}

// OneOf is like Or, with a list of the choices as the advice.
func OneOf(word string, choices []string) string {
	return Or(word, choices, "use one of "+strings.Join(choices, ", "))
}
