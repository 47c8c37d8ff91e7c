// Package suggest finds the word that a user probably meant.
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Or asks whether the user meant the choice nearest to word. If none is near,
// it returns the advice.
func Or(word string, choices []string, advice string) string {
	const longest = 100 // beyond which a word is no typing mistake, and slow to compare
	word = strings.ToLower(word[:min(len(word), longest)])
	// A choice is near if it takes one edit, and one more for every few letters.
	const lettersPerEdit = 4
	mostEdits := 1 + len(word)/lettersPerEdit
	for _, choice := range choices {
		_, withoutSection, _ := strings.Cut(choice, ".") // users leave out a key's section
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
