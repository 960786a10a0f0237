//go:build !unix

package output

import (
	"errors"
	"os"
)

// inherited is never reached: only Unix has paths for descriptors.
func inherited(int, string) (*os.File, error) { return nil, errors.ErrUnsupported }
