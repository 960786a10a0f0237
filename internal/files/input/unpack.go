package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/files/scratch"
)

// slack is how much may follow a database's last page before a stream is taken for damaged.
const slack = 64 << 20

var errOverlong = errors.New(
	"unpacked, it goes on far past the size that its header gives; export and compress it again")

// unpack copies a stream, decompressed if need be, into a private file. It reads the database's header first,
// so that a stream that is too large or no database at all does not fill the disk.
func (e *Export) unpack(stream io.Reader, limit int64) (string, error) {
	content, release, err := decompress(stream)
	defer release()
	if err != nil {
		return "", damaged(err)
	}
	head, err := content.Peek(headerSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", damaged(err)
	}

	stated := statedSize(head)
	wanted := limit + 1 // one byte past a bound shows that it is passed
	switch {
	case stated == noHeader:
		wanted = min(limit, int64(len(head))) // enough to say what it is
	case stated > limit:
		return "", tooLarge(limit)
	case stated != unstated:
		wanted = min(wanted, stated+slack+1)
	}

	path, size, err := e.store(io.LimitReader(content, wanted))
	switch {
	case err != nil:
		return "", explainStoring(err)
	case size > limit:
		return "", tooLarge(limit)
	case stated > 0 && size > stated+slack:
		return "", errOverlong
	}
	return path, nil
}

// store copies content into a new private folder.
func (e *Export) store(content io.Reader) (path string, size int64, err error) {
	e.private, err = scratch.Dir()
	if err != nil {
		return "", 0, err
	}
	path = filepath.Join(e.private, privateName)
	file, err := os.Create(path)
	if err != nil {
		return "", 0, err
	}
	size, err = io.Copy(file, content)
	return path, size, errors.Join(err, file.Close())
}

// explainStoring tells a failure to write the copy from one to read the stream.
func explainStoring(err error) error {
	var failure *fs.PathError
	if errors.As(err, &failure) && failure.Op != "read" {
		return fmt.Errorf("cannot unpack it into %s: %w; set TMPDIR to a folder with room", os.TempDir(), failure.Err)
	}
	return damaged(err)
}

func damaged(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the compressed data is truncated; copy or compress it again")
	}
	return fmt.Errorf("the compressed data is damaged (%w); copy or compress it again", err)
}

func tooLarge(limit int64) error {
	return fmt.Errorf("unpacked, it is larger than %s; if that is right, raise --max-size", human.Bytes(limit))
}

// The header of an SQLite file, and the offsets of its big-endian fields.
const (
	headerSize      = 100
	pageSizeAt      = 16
	changeCounterAt = 24
	pageCountAt     = 28
	validForAt      = 92 // the change counter when the page count was last written

	leastPageSize = 512
	mostPageSize  = 65536 // too large for its field, which holds a 1 instead
)

// What statedSize gives in place of a size.
const (
	noHeader = -1
	unstated = 0
)

// statedSize is a database's size by its header.
func statedSize(head []byte) int64 {
	if len(head) < headerSize || !bytes.HasPrefix(head, []byte(sqlite.Magic)) {
		return noHeader
	}
	// With the second byte moved up, 0x0001 becomes mostPageSize, and all other sizes stay as they are.
	pageSize := int64(head[pageSizeAt])<<8 | int64(head[pageSizeAt+1])*mostPageSize
	isPowerOfTwo := pageSize&(pageSize-1) == 0
	if pageSize < leastPageSize || !isPowerOfTwo {
		return noHeader
	}
	field := func(at int) int64 { return int64(binary.BigEndian.Uint32(head[at:])) }
	if field(changeCounterAt) != field(validForAt) {
		return unstated
	}
	return pageSize * field(pageCountAt)
}
