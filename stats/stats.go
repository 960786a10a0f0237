// Package stats answers the two main questions of a capture: what each NVTX range cost, and when and
// why the GPU or the CPU had nothing to do. Times are integer nanoseconds; docs/metrics.md defines each.
// What an export cannot tell is nil or flagged, never 0.
package stats

import (
	"github.com/nsysq/nsysq/internal/diag"
	"github.com/nsysq/nsysq/internal/model"
	"github.com/nsysq/nsysq/internal/session/prepare"
	"github.com/nsysq/nsysq/nvtx"
)

// Warning says what something in the export does to the numbers, and what to do.
type Warning struct {
	// Code is stable, and `nsysq explain CODE` describes it.
	Code    string `json:"code"`
	Message string `json:"message"`
}

func modelOf(a *nvtx.Attribution) *model.Model { return prepare.Reveal(a) }

func publish(warnings diag.List) []Warning {
	var public []Warning
	for _, w := range warnings {
		public = append(public, Warning{Code: string(w.Code), Message: w.Message})
	}
	return public
}

// convert makes public rows of internal ones.
func convert[Internal, Public any](rows []Internal, public func(Internal) Public) []Public {
	if rows == nil {
		return nil
	}
	converted := make([]Public, len(rows))
	for i, row := range rows {
		converted[i] = public(row)
	}
	return converted
}
