package symbol

import (
	"cmp"
	"strings"

	"github.com/nsysq/nsysq/trace"
)

// Module is the last part of the path of a frame's module: the rest can hold a user's name.
// The capture's machine may have run Windows.
func Module(frame trace.Frame) string {
	return frame.Module[strings.LastIndexAny(frame.Module, `/\`)+1:]
}

// Function names a frame: by its function without arguments or, if that is unresolved, by its module in brackets.
func Function(frame trace.Frame) string {
	if frame.Unresolved {
		return "[" + strings.Trim(cmp.Or(Module(frame), "unknown"), "[]") + "]"
	}
	return BaseName(frame.Function)
}
