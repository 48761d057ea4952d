package lift

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/rddsh/rddsh/internal/fn"
	"github.com/rddsh/rddsh/internal/running"
	"github.com/rddsh/rddsh/interp/internal/lower"
)

// A function is a unit with the values that it captured: an fn.Portable.
type function struct {
	lifter   *Lifter
	code     *code
	sig      fn.Signature
	types    []reflect.Type // the session's, parallel to the unit's
	places   places
	captures captures
	pinned   []bool // variable i is at package level
	opaque   bool   // calling it may have effects that its source does not show

	mu     sync.Mutex
	shared map[*tier]any // what each factory returned, if attempts can share that
}

func (f *function) Signature() fn.Signature { return f.sig }

func (f *function) Effects() fn.Effects { return f.code.Effects }

func (f *function) Explain(value any) (fn.Position, string) { return f.places.explain(value) }

func (f *function) Tier() fn.Tier {
	if f.code.compiled.Load() != nil {
		return fn.Tier{Name: "compiled"}
	}
	t := fn.Tier{Name: "interpreted", Reason: f.mustInterpret()}
	if failure := f.code.failure.Load(); failure != nil {
		t.Reason = *failure
	} else if f.lifter.config.Mode == Never {
		t.Reason = "--compile never"
	} else if err := f.lifter.cache.Unavailable(); err != nil {
		t.Reason = err.Error()
	} else if t.Reason == "" && f.lifter.config.Mode == Always {
		t.Name = "compiled" // by the job's start
	}
	return t
}

// mustInterpret says why a plugin might get the function wrong, if it might.
func (f *function) mustInterpret() string {
	for _, t := range f.sig.In {
		if f.code.Interpret != "" && contains(t, map[reflect.Type]bool{}, func(t reflect.Type) bool { return t.Kind() == reflect.Interface }) {
			return f.code.Interpret
		}
	}
	return ""
}

func (f *function) Open(ctx context.Context) (fn.Kernel, error) {
	kernel, err := f.open()
	if err == nil && f.code.Goroutines {
		kernel = supervised(ctx, kernel, f.places)
	}
	return kernel, err
}

func (f *function) open() (fn.Kernel, error) {
	if t := f.code.compiled.Load(); t != nil {
		return f.kernel(t)
	}
	t, err := f.code.interpreted()
	if refused, ok := errors.AsType[*lower.Refusal](err); ok {
		at, _ := f.places.find(refused.Pos.Filename, refused.Pos.Line)
		return nil, refusal(at, "the interpreter cannot run "+refused.Construct+", and the function was not compiled; "+refused.Advice)
	} else if err != nil {
		return nil, err
	}
	kernel, err := f.kernel(t)
	if err != nil || f.lifter.config.Mode != Auto || f.mustInterpret() != "" {
		return kernel, err
	}
	return (&changeover{function: f, current: kernel}).run, nil
}

// kernel runs the factory, unless its last result can be shared.
func (f *function) kernel(t *tier) (fn.Kernel, error) {
	c := converter{session: f.sig, tier: f.sig, inward: &bridge{from: f.types, to: t.types}, outward: &bridge{from: t.types, to: f.types}}
	c.tier.In, c.tier.Out = pick(t.types, f.code.unit.In), pick(t.types, f.code.unit.Out)
	made, err := f.instance(t, c.inward)
	if err != nil {
		return nil, err
	}
	if t.plugin == "" {
		c.kernel = fn.KernelOf(reflect.ValueOf(made), c.tier)
	} else {
		c.kernel = watchingStacks(made.(fn.Kernel))
	}
	return c.bridged(), nil
}

func pick(types []reflect.Type, positions []int) (picked []reflect.Type) {
	for _, i := range positions {
		picked = append(picked, types[i])
	}
	return picked
}

// watchingStacks guards against endless recursion. That takes far longer to fill
// a stack than a batch usually lasts, so the watch starts late.
func watchingStacks(kernel fn.Kernel) fn.Kernel {
	watching := make(chan func(), 1)
	timer := time.AfterFunc(time.Hour, func() { watching <- running.WatchStacks() })
	timer.Stop()
	return func(in, out []address, index []int32, at *int) error {
		timer.Reset(10 * time.Millisecond)
		defer func() {
			if !timer.Stop() {
				(<-watching)()
			}
		}()
		return kernel(in, out, index, at)
	}
}

func (f *function) instance(t *tier, inward *bridge) (made any, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if made, ok := f.shared[t]; ok {
		return made, nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	b := binding{types: t.types, inward: inward, private: f.code.Written, skip: make([]bool, len(f.pinned))}
	if t.filled {
		b.skip = f.pinned
	}
	var filling error
	err = lower.Catch(func() {
		made = t.factory(func(variables, funcs []any) {
			b.variables, b.funcs = variables, funcs
			filling = f.captures.fill(b)
		})
	})
	if err = errors.Join(err, filling); err != nil {
		return nil, err
	}
	if t.filled = true; !f.writesCaptures() {
		f.shared = map[*tier]any{t: made}
	}
	return made, nil
}

func (f *function) writesCaptures() bool { return slices.Contains(f.code.Written, true) }

// canRestart reports whether a half-done batch can be run again with nobody the wiser.
func (f *function) canRestart() bool {
	c := f.code
	return f.sig.Shape != fn.Fold && !f.opaque && !c.Outside && !c.Goroutines && !c.Effects.Prints &&
		!slices.Contains(c.Effects.Writes, true)
}

// A changeover is an attempt that starts on the interpreter, and moves to
// compiled code when there is some.
type changeover struct {
	*function
	current  fn.Kernel
	compiled bool
	begun    bool
}

var errCompiled = errors.New("the function has been compiled")

func (c *changeover) run(in, out []address, index []int32, at *int) error {
	// What an attempt has written to its captures must last until it ends.
	mayChange := !c.begun || !c.writesCaptures()
	if t := c.code.compiled.Load(); t != nil && !c.compiled && mayChange {
		kernel, err := c.kernel(t)
		if err != nil {
			return err
		}
		c.current, c.compiled = kernel, true
	}
	if c.compiled {
		return c.current(in, out, index, at)
	}
	start := time.Now()
	timer := time.AfterFunc(slow-time.Duration(c.code.spent.Load()), func() { c.lifter.hurry(c.code) })
	defer func() {
		if timer.Stop(); c.code.spent.Add(int64(time.Since(start))) > int64(slow) {
			c.lifter.hurry(c.code)
		}
	}()
	if !mayChange || !c.canRestart() {
		c.begun = true
		return c.current(in, out, index, at)
	}
	first, before := *at, 0
	if len(out) > 0 {
		before = lengthAt(out[0])
	}
	if finished, err := c.runUntilCompiled(in, out, index, at); finished {
		c.begun = true
		return err
	}
	*at = first
	for j, t := range c.sig.Out {
		columnAt(out[j], t).SetLen(before)
	}
	return c.run(in, out, index, at)
}

// runUntilCompiled gives up on a batch once the plugin is ready: one record of a
// simulation can take the interpreter minutes.
func (c *changeover) runUntilCompiled(in, out []address, index []int32, at *int) (finished bool, err error) {
	outer := running.Context()
	ctx, cancel := context.WithCancelCause(outer)
	defer cancel(nil)
	left := make(chan struct{})
	defer close(left)
	go func() {
		select {
		case <-c.code.ready:
			cancel(errCompiled)
			defer running.Alert()()
			<-left
		case <-left:
		}
	}()
	defer running.Bind(outer)
	running.Bind(ctx)
	defer func() {
		value := recover()
		if stop, _ := value.(running.Stop); value != nil && !errors.Is(stop.Cause, errCompiled) {
			panic(value)
		}
	}()
	return true, c.current(in, out, index, at)
}
