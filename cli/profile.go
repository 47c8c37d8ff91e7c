package cli

import (
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/files"
)

// profileFlag is embedded in the commands that can write a profile.
type profileFlag struct {
	Profile string `placeholder:"FILE" help:"Write the SPEs' modelled cycles for go tool pprof."`
}

// newProfile returns an empty profile for a run to fill, or nil if --profile was not given.
func (f profileFlag) newProfile() *trace.Profile {
	if f.Profile == "" {
		return nil
	}
	return new(trace.Profile)
}

// saveProfile writes p to the --profile file, unless p is nil.
func (f profileFlag) saveProfile(p *trace.Profile) error {
	if p == nil {
		return nil
	}
	return files.Write(f.Profile, p.Write)
}
