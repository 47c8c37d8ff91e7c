package cli

import (
	"github.com/cellbench/cellbench/cellmodel/trace"
	"github.com/cellbench/cellbench/internal/files"
)

// profileFlag is for the commands that can write a profile.
type profileFlag struct {
	Profile string `placeholder:"FILE" help:"Write the SPEs' modelled cycles for go tool pprof."`
}

// newProfile returns the profile for a run to fill, or nil without the flag.
func (f profileFlag) newProfile() *trace.Profile {
	if f.Profile == "" {
		return nil
	}
	return new(trace.Profile)
}

func (f profileFlag) saveProfile(p *trace.Profile) error {
	if p == nil {
		return nil
	}
	return files.Write(f.Profile, p.Write)
}
