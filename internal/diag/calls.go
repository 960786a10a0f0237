package diag

import (
	"github.com/nsysq/nsysq/internal/model/quality"
	"github.com/nsysq/nsysq/trace"
)

// CallWarnings qualify an answer that is about CUDA calls.
func CallWarnings(t *trace.Trace) List {
	if len(t.Calls) > 0 {
		return nil
	}
	cure := HowToTrace("cuda")
	if quality.TracedCUDA(t) || len(t.Ops) > 0 {
		cure = "CUDA was traced, so check that the program calls it inside the captured window."
	}
	return warning(NoCalls, "No CUDA call was read. %s", CureFor(t, quality.CallData, cure))
}

// OSCallWarnings qualify one that is about OS calls. The trace must have been loaded with those.
func OSCallWarnings(t *trace.Trace) List {
	if len(t.OSCalls) > 0 {
		return nil
	}
	cure := CureFor(t, quality.OSCallData, "They are traced on Linux only. "+HowToTrace("osrt"))
	return warning(NoOSCalls, "No OS call was read, so their time is unknown. %s", cure)
}

// SampleWarnings qualify one that is about samples of the CPU. The trace must have been loaded with those.
func SampleWarnings(t *trace.Trace) List {
	if len(t.Samples) > 0 {
		return nil
	}
	cure := CureFor(t, quality.SampleData, "nsys takes them by default where the system allows it: "+
		"`nsys status -e` says whether it does. If the capture turned sampling off, leave it on.")
	return warning(NoSamples, "No CPU sample with a stack was read, so what the threads ran is unknown. %s", cure)
}
