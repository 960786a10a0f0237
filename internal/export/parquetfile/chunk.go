package parquetfile

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/s2"
	"github.com/parquet-go/parquet-go/encoding/rle"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

// writeChunk writes the pages of a column, and gives what the footer says of them.
func (f *file) writeChunk(c *column, rows int) (format.ColumnMetaData, error) {
	for i, text := range c.texts.Values { // readers refuse a whole file for one invalid string
		c.texts.Values[i] = strings.ToValidUTF8(text, "\ufffd")
	}
	chunk := format.ColumnMetaData{
		Type:         c.kind,
		Encoding:     []format.Encoding{format.RLE, format.Plain},
		PathInSchema: []string{c.name},
		Codec:        format.Snappy,
		NumValues:    int64(rows),
		Statistics:   c.statistics(),
	}
	encoding := format.Plain
	if len(c.texts.Values) > 0 {
		encoding = format.RLEDictionary
		chunk.Encoding = append(chunk.Encoding, encoding)
		if err := f.writeDictionary(c.texts.Values, &chunk); err != nil {
			return chunk, err
		}
	}
	page, err := c.appendValues(f.page[:0])
	if err != nil {
		return chunk, err
	}
	f.page = page
	chunk.DataPageOffset = f.size
	header := format.PageHeader{Type: format.DataPage, DataPageHeader: thrift.New(format.DataPageHeader{
		NumValues:               int32(rows),
		Encoding:                encoding,
		DefinitionLevelEncoding: format.RLE,
		RepetitionLevelEncoding: format.RLE,
		Statistics:              format.Statistics{NullCount: chunk.Statistics.NullCount},
	})}
	err = f.writePage(header, &chunk)
	return chunk, err
}

func (f *file) writeDictionary(texts []string, chunk *format.ColumnMetaData) error {
	f.page = f.page[:0]
	for _, text := range texts {
		f.page = binary.LittleEndian.AppendUint32(f.page, uint32(len(text)))
		f.page = append(f.page, text...)
	}
	chunk.DictionaryPageOffset = f.size
	dictionary := format.DictionaryPageHeader{NumValues: int32(len(texts)), Encoding: format.Plain}
	return f.writePage(format.PageHeader{Type: format.DictionaryPage, DictionaryPageHeader: thrift.New(dictionary)}, chunk)
}

// writePage compresses f.page, and counts it in the chunk's sizes.
func (f *file) writePage(header format.PageHeader, chunk *format.ColumnMetaData) error {
	if len(f.page) > math.MaxInt32/2 {
		return fmt.Errorf("the texts of column %s are too long for a Parquet page; shorten them with --rename",
			chunk.PathInSchema[0])
	}
	f.packed = s2.EncodeSnappy(f.packed[:cap(f.packed)], f.page)
	header.UncompressedPageSize = int32(len(f.page))
	header.CompressedPageSize = int32(len(f.packed))
	header.CRC = int32(crc32.ChecksumIEEE(f.packed))
	head, err := thrift.Marshal(new(thrift.CompactProtocol), &header)
	if err != nil {
		return err
	}
	chunk.TotalUncompressedSize += int64(len(head) + len(f.page))
	chunk.TotalCompressedSize += int64(len(head) + len(f.packed))
	return f.write(head, f.packed)
}

// appendValues appends a data page: the length of the levels, the levels, and the values that are not null.
func (c *column) appendValues(page []byte) ([]byte, error) {
	levels, err := (&rle.Encoding{BitWidth: 1}).EncodeLevels(nil, c.levels)
	if err != nil {
		return nil, err
	}
	page = binary.LittleEndian.AppendUint32(page, uint32(len(levels)))
	page = append(page, levels...)
	switch {
	case len(c.texts.Values) > 0:
		return appendIndices(page, c.numbers)
	case c.kind == format.Boolean:
		return appendBits(page, c.numbers), nil
	}
	for _, number := range c.numbers {
		page = binary.LittleEndian.AppendUint64(page, uint64(number))
	}
	return page, nil
}

func appendIndices(page []byte, numbers []int64) ([]byte, error) {
	indices := make([]int32, len(numbers))
	for i, number := range numbers {
		indices[i] = int32(number)
	}
	encoded, err := new(rle.DictionaryEncoding).EncodeInt32(nil, indices)
	return append(page, encoded...), err
}

// appendBits packs eight into a byte, the first lowest.
func appendBits(page []byte, bits []int64) []byte {
	for eight := range slices.Chunk(bits, 8) {
		var packed byte
		for i, bit := range eight {
			packed |= byte(bit) << i
		}
		page = append(page, packed)
	}
	return page
}

// longestBound keeps kernels' full names out of the footer.
const longestBound = 256

// statistics let a query skip the groups of another time or export.
func (c *column) statistics() format.Statistics {
	s := format.Statistics{NullCount: int64(len(c.levels) - len(c.numbers))}
	switch {
	case len(c.texts.Values) > 0:
		least := slices.Min(c.texts.Values)
		most := slices.Max(c.texts.Values)
		if max(len(least), len(most)) <= longestBound {
			s.MinValue = []byte(least)
			s.MaxValue = []byte(most)
		}
	case c.kind == format.Int64 && len(c.numbers) > 0:
		least, most := extremes(c.numbers)
		s.MinValue = binary.LittleEndian.AppendUint64(nil, uint64(least))
		s.MaxValue = binary.LittleEndian.AppendUint64(nil, uint64(most))
	}
	return s
}

// extremes finds both with one comparison for most numbers. Unlike min and max, that need not wait for the last.
func extremes(numbers []int64) (least, most int64) {
	least = numbers[0]
	most = numbers[0]
	for _, number := range numbers {
		if isOutside := uint64(number-least) > uint64(most-least); isOutside { // one below least wraps around
			least = min(least, number)
			most = max(most, number)
		}
	}
	return least, most
}
