package op

// The operators here are engine.Forgetful: by the time one returns from a batch,
// it has copied whatever it keeps of it. Leaving one out only costs speed.

import (
	"reflect"

	"github.com/rddsh/rddsh/internal/column"
)

// Forgets implements engine.Forgetful.
func (Map) Forgets([]reflect.Type) bool { return true }

// Forgets implements engine.Forgetful.
func (Filter) Forgets([]reflect.Type) bool { return true }

// Forgets implements engine.Forgetful.
func (FlatMap) Forgets([]reflect.Type) bool { return true }

// Forgets implements engine.Forgetful.
func (Project) Forgets([]reflect.Type) bool { return true }

// Forgets implements engine.Forgetful.
func (Count) Forgets([]reflect.Type) bool { return true }

// Forgets implements engine.Forgetful.
func (Summarise) Forgets([]reflect.Type) bool { return true }

// Forgets implements engine.Forgetful. Keys are copied, but a state may point into a record.
func (Aggregate) Forgets(out []reflect.Type) bool { return column.NewBatch(out[1:]).Flat() }

// Forgets implements engine.Forgetful.
func (Fold) Forgets(out []reflect.Type) bool { return column.NewBatch(out).Flat() }
