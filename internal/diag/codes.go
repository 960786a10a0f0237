package diag

// Code says what kind of remark something is.
type Code string

// The codes of warnings. Their values are released, and a test requires a topic in `nsysq explain` for each.
const (
	BadInput           Code = "bad-input"
	BadRows            Code = "bad-rows"
	BadSizes           Code = "bad-sizes"
	BatchedCopies      Code = "batched-copies"
	CapturedRanges     Code = "captured-ranges"
	ChangedSource      Code = "changed-source"
	DifferentHardware  Code = "different-hardware"
	DifferentSelection Code = "different-selection"
	EmptySelection     Code = "empty-selection"
	HostCallbacks      Code = "host-callbacks"
	JIT                Code = "jit"
	LostOps            Code = "lost-ops"
	MemoryPool         Code = "memory-pool"
	MissingTable       Code = "missing-table"
	NoCalls            Code = "no-calls"
	NoGPUData          Code = "no-gpu-data"
	NoLaunch           Code = "no-launch"
	NoLocations        Code = "no-locations"
	NoMemoryData       Code = "no-memory-data"
	NoOSCalls          Code = "no-os-calls"
	NoRanges           Code = "no-ranges"
	NoSamples          Code = "no-samples"
	OtherThreads       Code = "other-threads"
	ProcessWithoutOps  Code = "process-without-ops"
	SharedGPU          Code = "shared-gpu"
	Skew               Code = "skew"
	TooWide            Code = "too-wide"
	UncertainPath      Code = "uncertain-path"
	Unclosed           Code = "unclosed"
	UnreadTable        Code = "unread-table"
	UntracedProcess    Code = "untraced-process"
	UntrackedFrees     Code = "untracked-frees"
	WholeGraphs        Code = "whole-graphs"
)

// The codes of notes. No output shows them.
const (
	// WarmUp says which steps were dropped as warm-up, or that none was though the user asked.
	WarmUp Code = "warm-up"
	// SlowStart says that steps which look like warm-up were kept.
	SlowStart Code = "slow-start"
	// PerStep says what totals were divided by.
	PerStep Code = "per-step"
	// StepChoice says which range was taken as the step.
	StepChoice Code = "step-choice"
	// Outliers names unusual steps.
	Outliers Code = "outliers"
	// LeftOut says that an export, some instances or some detail is not in the answer.
	LeftOut Code = "left-out"
	// TooLittle says that there was not enough to test, check or compare.
	TooLittle Code = "too-little"
	// NoMatch says that something which the user named was not found.
	NoMatch Code = "no-match"
	// Method says how numbers were made, and so how to read them.
	Method Code = "method"
	// NoEffect says that a flag or key changed nothing.
	NoEffect Code = "no-effect"
)
