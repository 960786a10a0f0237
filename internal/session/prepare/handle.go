package prepare

import "github.com/nsysq/nsysq/internal/model"

// Handle carries a model from one public package to another. A public type embeds it, which shows
// nothing to that type's users, and lets the model change between releases.
type Handle struct{ model *model.Model }

func (h Handle) hidden() *model.Model { return h.model }

// Hide wraps a model.
func Hide(m *model.Model) Handle { return Handle{m} }

// Reveal gives the model of anything that embeds a Handle.
func Reveal(holder interface{ hidden() *model.Model }) *model.Model { return holder.hidden() }
