package input

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

const (
	// magicSize is enough of a stream's start to tell how it is compressed.
	magicSize = 4
	// zstdSkippable, with any last four bits, begins a frame that holds no data. pzstd begins with one.
	zstdSkippable = 0x184d2a50
	// zstdLargestWindow admits what `zstd --long=31` writes.
	zstdLargestWindow = 1 << 31
)

func isGzip(head []byte) bool { return bytes.HasPrefix(head, gzipMagic) }

func isZstd(head []byte) bool {
	skippable := len(head) >= magicSize && binary.LittleEndian.Uint32(head)&^0xf == zstdSkippable
	return skippable || bytes.HasPrefix(head, zstdMagic)
}

func isCompressed(head []byte) bool { return isGzip(head) || isZstd(head) }

// decompress takes one layer of compression off a stream, if it has any. release is never nil.
func decompress(stream io.Reader) (content *bufio.Reader, release func(), err error) {
	nothing := func() {}
	outer := bufio.NewReader(stream)
	head, _ := outer.Peek(magicSize)
	switch {
	case isGzip(head):
		inner, err := gzip.NewReader(outer)
		if err != nil {
			return nil, nothing, err
		}
		return bufio.NewReader(inner), nothing, nil
	case isZstd(head):
		inner, err := zstd.NewReader(outer, zstd.WithDecoderMaxWindow(zstdLargestWindow))
		if err != nil {
			return nil, nothing, err
		}
		return bufio.NewReader(inner), inner.Close, nil
	}
	return outer, nothing, nil
}
