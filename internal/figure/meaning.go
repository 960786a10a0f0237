package figure

import (
	"gonum.org/v1/plot/vg/draw"
)

// A hue means one kind of time in every figure, and tints and hatches tell its kinds apart.
// Whatever is no kind of time, such as a run or a curve, is black or grey and has a shape or dashes of its own.
//
//	blue        kernels, or any work on the GPU
//	orange      copies and memsets
//	purple      communication
//	yellow      the CPU in the program's own code
//	vermillion  the CPU in CUDA calls
//	sky         the CPU waiting for the GPU
//	green       the operating system
//	white       the GPU idle, for no cause that the figure names
var (
	kernelFill   = fill{blue, solid}
	copyFill     = fill{orange, solid}
	transferFill = fill{purple, solid}
	hostFill     = fill{yellow, solid}
	waitFill     = fill{sky, falling}
	idleFill     = fill{white, solid}
	// plainFill is for time that is not divided.
	plainFill = fill{paleGrey, solid}
)

// causeFills is by the causes' names in tables.
var causeFills = map[string]fill{
	"host":     hostFill,
	"mpi":      {tint(purple, 0.45), rising},
	"wait":     waitFill,
	"launch":   {vermillion, solid},
	"api":      {tint(vermillion, 0.6), rising},
	"alloc":    {tint(vermillion, 0.6), falling},
	"load":     {tint(vermillion, 0.3), crossed},
	"os":       {green, falling},
	"off_cpu":  {tint(green, 0.4), crossed},
	"queued":   {tint(grey, 0.6), rising},
	"profiler": {grey, solid},
	"unknown":  {grey, crossed},
}

// runGlyphs tell runs apart.
var runGlyphs = []draw.GlyphStyle{
	dot,
	glyph(draw.SquareGlyph{}, black, 2),
	glyph(draw.PyramidGlyph{}, grey, 2.4),
	glyph(draw.CrossGlyph{}, black, 2.2),
	glyph(draw.BoxGlyph{}, grey, 2),
	glyph(draw.TriangleGlyph{}, black, 2.4),
	glyph(draw.PlusGlyph{}, black, 2.2),
	glyph(draw.CircleGlyph{}, grey, 1.8),
}

// curveLines tell curves apart.
var curveLines = []draw.LineStyle{
	stroke(black, 1),
	stroke(black, 1, 4, 1.5),
	stroke(black, 1, 1, 1.5),
	stroke(grey, 1.6),
	stroke(grey, 1.6, 4, 1.5),
	stroke(black, 0.8, 6, 1.5, 1, 1.5),
}
