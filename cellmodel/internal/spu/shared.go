package spu

// SharedCode lets cores that run the same program decode it once. The cores must have been made with the same arguments
// to New, and must not run at the same time. The zero value is ready to use.
type SharedCode struct {
	latest map[uint32]*decoding // by address: the last block that any core decoded there
}

// find returns the decoding of c's block at pc, and reuses another core's if the code is the same. If s is nil, find
// always decodes the block.
func (s *SharedCode) find(c *Core, pc uint32) *decoding {
	if s == nil {
		return c.decode(pc)
	}
	if d := s.latest[pc]; d != nil && d.matches(c, pc) {
		return d
	}
	if s.latest == nil {
		s.latest = map[uint32]*decoding{}
	}
	d := c.decode(pc)
	s.latest[pc] = d
	return d
}

// matches reports whether c would decode its block at pc to d's steps. d must have been decoded at the same address.
func (d *decoding) matches(c *Core, pc uint32) bool {
	code := c.LS[pc:][:len(d.bytes)]
	return d.keepsFlags == c.keepsFlags && d.bytes == string(code)
}
