package asmtext

import "testing"

func TestASlashInASectionsNameMatchesOnlyAStar(t *testing.T) {
	plain, _ := scriptIndex(".text.a")
	if got, _ := scriptIndex(".text.a/unlikely"); got != plain {
		t.Errorf(".text.a/unlikely has the script's entry %d; want %d, as for .text.a", got, plain)
	}
}
