// Package input turns what users name (an export, a compressed one, a pipe, a report) into an open export.
package input

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"github.com/nsysq/nsysq/internal/base/human"
	"github.com/nsysq/nsysq/internal/base/sqlite"
	"github.com/nsysq/nsysq/internal/files/scratch"
	"github.com/nsysq/nsysq/trace"
)

// Stdin is the name of standard input.
const Stdin = "-"

// Options say how inputs are reached.
type Options struct {
	// Nsys is the user's own nsys, or "" for the one on PATH.
	Nsys string
	// MaxBytes bounds a decompressed or piped export.
	MaxBytes int64
	Stdin    io.Reader
	// Notice is told what was read in place of the file named.
	Notice func(string)
}

// Export is an open export and the temporary files behind it.
type Export struct {
	*trace.File
	// Read is the user's file that the events come from.
	Read    string
	private string
}

// Close releases the export and removes its temporary files.
func (e *Export) Close() (err error) {
	if e.File != nil {
		err = e.File.Close()
	}
	scratch.Remove(e.private)
	return err
}

var (
	gzipMagic = []byte{0x1f, 0x8b}
	zstdMagic = []byte{0x28, 0xb5, 0x2f, 0xfd}
)

func isZstd(head []byte) bool {
	skippable := len(head) >= 4 && binary.LittleEndian.Uint32(head)&^0xf == 0x184d2a50 // pzstd begins with such a frame
	return skippable || bytes.HasPrefix(head, zstdMagic)
}

func isCompressed(head []byte) bool { return bytes.HasPrefix(head, gzipMagic) || isZstd(head) }

// Open opens an export by its content. Its errors give the cause and the cure, but not the name.
func Open(ctx context.Context, name string, o Options) (*Export, error) {
	e := &Export{Read: name}
	path, err := e.locate(ctx, name, o)
	if err == nil {
		e.File, err = trace.Open(path)
	}
	if err != nil {
		_ = e.Close()
		if e.Read != name {
			err = fmt.Errorf("%s: %w", e.Read, err)
		}
		return nil, err
	}
	return e, nil
}

// locate returns the path of a plain file. Whatever is wrong with one, trace.Open will say.
func (e *Export) locate(ctx context.Context, name string, o Options) (string, error) {
	if name == Stdin {
		return e.unpack(o.Stdin, o.MaxBytes)
	}
	file, err := os.Open(name)
	if err != nil {
		return name, nil //nolint:nilerr // trace.Open explains it
	}
	defer file.Close()
	if stat, err := file.Stat(); err == nil && stat.Mode()&(fs.ModeNamedPipe|fs.ModeCharDevice|fs.ModeSocket) != 0 {
		return e.unpack(file, o.MaxBytes)
	}
	content := bufio.NewReader(file)
	switch head, _ := content.Peek(64); {
	case isCompressed(head):
		return e.unpack(content, o.MaxBytes)
	case isReport(name, head):
		return e.fromReport(ctx, name, o)
	}
	return name, nil
}

func decompress(stream io.Reader) (content *bufio.Reader, release func(), err error) {
	content, release = bufio.NewReader(stream), func() {}
	switch head, _ := content.Peek(4); {
	case bytes.HasPrefix(head, gzipMagic):
		inner, err := gzip.NewReader(content)
		return bufio.NewReader(inner), release, err
	case isZstd(head):
		inner, err := zstd.NewReader(content, zstd.WithDecoderMaxWindow(1<<31))
		if err != nil {
			return nil, release, err
		}
		return bufio.NewReader(inner), inner.Close, nil
	}
	return content, release, nil
}

// unpack copies a stream, decompressed if need be, into a private file.
func (e *Export) unpack(stream io.Reader, limit int64) (string, error) {
	damaged := func(err error) error {
		if errors.Is(err, io.ErrUnexpectedEOF) {
			return errors.New("the compressed data is truncated; copy or compress it again")
		}
		return fmt.Errorf("the compressed data is damaged (%w); copy or compress it again", err)
	}
	tooLarge := fmt.Errorf("unpacked, it is larger than %s; if that is right, raise --max-size", human.Bytes(limit))
	content, release, err := decompress(stream)
	defer release()
	if err != nil {
		return "", damaged(err)
	}
	head, err := content.Peek(100)
	if err != nil && !errors.Is(err, io.EOF) {
		return "", damaged(err)
	}
	stated, wanted := statedSize(head), limit+1
	switch {
	case stated < 0:
		wanted = min(limit, int64(len(head))) // enough to say what it is
	case stated > limit:
		return "", tooLarge
	case stated > 0:
		wanted = min(wanted, stated+slack+1)
	}
	var file *os.File
	if e.private, err = scratch.Dir(); err == nil {
		file, err = os.Create(filepath.Join(e.private, "export.sqlite"))
	}
	var size int64
	if err == nil {
		size, err = io.Copy(file, io.LimitReader(content, wanted))
		err = errors.Join(err, file.Close())
	}
	var writing *fs.PathError
	switch {
	case errors.As(err, &writing) && writing.Op != "read":
		return "", fmt.Errorf("cannot unpack it into %s: %w; set TMPDIR to a folder with room", os.TempDir(), writing.Err)
	case err != nil:
		return "", damaged(err)
	case size > limit:
		return "", tooLarge
	case stated > 0 && size > stated+slack:
		return "", errors.New("unpacked, it goes on far past the size that its header gives; export and compress it again")
	}
	return file.Name(), nil
}

// slack is how much may follow a database's last page before a stream is taken for damaged.
const slack = 64 << 20

// statedSize is a database's size by its header: 0 if it does not say, and -1 if there is no sound header.
func statedSize(head []byte) int64 {
	if len(head) < 100 || !bytes.HasPrefix(head, []byte(sqlite.Magic)) {
		return -1
	}
	pageSize := int64(head[16])<<8 | int64(head[17])<<16 // a 1 stands for 65536
	switch {
	case pageSize < 512 || pageSize&(pageSize-1) != 0:
		return -1
	case !bytes.Equal(head[24:28], head[92:96]):
		return 0
	}
	return pageSize * int64(binary.BigEndian.Uint32(head[28:]))
}
