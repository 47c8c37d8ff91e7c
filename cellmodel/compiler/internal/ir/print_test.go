package ir

import "testing"

func TestEveryOpHasAName(t *testing.T) {
	for op := range numOps {
		if op.String() == "" {
			t.Errorf("operation %d is missing from opNames", op)
		}
	}
}
