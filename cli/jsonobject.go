package cli

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/cellbench/cellbench/internal/finite"
)

// A member is one name and value of a JSON object.
type member struct {
	name  string
	value any
}

// An object is a JSON object whose members are written in order, unlike those of a map.
type object []member

// MarshalJSON writes null for a member that is NaN or infinite, since JSON has no such numbers.
func (o object) MarshalJSON() ([]byte, error) {
	var parts [][]byte
	for _, m := range o {
		v, isFloat := m.value.(float64)
		if isFloat && !finite.Is(v) {
			m.value = nil
		}
		value, err := json.Marshal(m.value)
		if err != nil {
			return nil, err
		}
		name, _ := json.Marshal(m.name) // a string always has an encoding
		parts = append(parts, fmt.Appendf(nil, "%s:%s", name, value))
	}
	members := bytes.Join(parts, []byte(","))
	return fmt.Appendf(nil, "{%s}", members), nil
}
