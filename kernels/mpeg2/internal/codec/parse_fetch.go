package codec

// A fetchList collects a batch's pieces: the parts of reference frames that its macroblocks are predicted from.
// Neighbouring macroblocks tend to move alike, and so to need the same pieces, which are then listed only once.
type fetchList struct {
	pieces       *Pieces
	count, quads int // the number of pieces so far, and their total size in quads of 16 bytes
	// recent has the latest pieces, indexed by the direction of prediction, the plane, and the strip's number modulo 2.
	// A prediction may straddle two adjacent strips, and each then has its own entry.
	recent [2][planes][2]recentPiece
}

// A recentPiece is a piece's offset in the frames, and its offset in Fetched. Until there is a piece, at is -1.
type recentPiece struct{ at, fetched int } // in quads

// reset starts an empty list, which is to be written to pieces.
func (l *fetchList) reset(pieces *Pieces) {
	const nowhere = -1 // matches no piece
	l.pieces = pieces
	l.count = 0
	l.quads = 0
	for direction := range l.recent {
		for plane := range l.recent[direction] {
			l.recent[direction][plane] = [2]recentPiece{{at: nowhere}, {at: nowhere}}
		}
	}
}

// hasRoom reports whether the pieces of one more macroblock are sure to fit.
func (l *fetchList) hasRoom() bool { return l.quads <= FetchQuads-maxMacroblockFetch }

// add lists the piece that has the given offset and size, unless it is the same as *recent. It returns the piece's
// offset in Fetched. All three numbers are in quads. A plane's pieces all have one size, so equal offsets mean equal
// pieces.
func (l *fetchList) add(at, quads int, recent *recentPiece) int {
	if recent.at != at {
		*recent = recentPiece{at: at, fetched: l.quads}
		l.pieces[l.count] = Piece{Bytes: uint32(quads * QuadBytes), At: uint32(at * QuadBytes)}
		l.count++
		l.quads += quads
	}
	return recent.fetched
}
