package lower

import (
	"fmt"
	"go/types"
	"os"
	"reflect"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/rddsh/rddsh/interp/internal/rtype"
)

func (e *emitter) builtin(in *ssa.Call, name string) {
	args := in.Call.Args
	switch name {
	case "len", "cap":
		e.linef("%s = %s(%s)", e.result(in), name, e.variable(args[0]))
	case "min", "max":
		e.extreme(in, name == "min")
	case "append":
		e.host(in, appendSlice, args...)
	case "recover":
		e.assignCall(in, e.goFunc(recoverPanic))
	case "real", "imag", "complex":
		t := e.typeOf(in)
		e.host(in, func(v []reflect.Value) []reflect.Value { return values(complexBuiltin(name, v).Convert(t)) }, args...)
	case "ssa:deferstack":
		e.deferStack(in)
	case "ssa:wrapnilchk":
		e.linef("%s = %s", e.result(in), e.checked(args[0]))
	default:
		e.fallible(in, statementBuiltin(name), args...)
	}
}

// statementBuiltin returns a built-in function that can also be deferred.
func statementBuiltin(name string) operation {
	if name == "copy" {
		return func(v []reflect.Value) []reflect.Value { return values(reflect.ValueOf(reflect.Copy(v[0], v[1]))) }
	}
	return func(v []reflect.Value) []reflect.Value {
		switch name {
		case "clear":
			if v[0].Kind() == reflect.Map {
				defer lockToWrite(v[0]).unlock()
			}
			v[0].Clear()
		case "close":
			v[0].Close()
		case "delete":
			updateMap(values(v[0], v[1], reflect.Value{}))
		case "panic":
			raise(v[0].Interface())
		case "print":
			fmt.Fprint(os.Stderr, strings.Join(printed(v), ""))
		case "println":
			fmt.Fprintln(os.Stderr, strings.Join(printed(v), " "))
		case "recover": // deferred directly, it does nothing
		default:
			panic(&Refusal{Caller(), "the built-in function " + name, "try writing it another way"})
		}
		return nil
	}
}

// printed formats the arguments of print, which calls no methods.
func printed(args []reflect.Value) []string {
	texts := make([]string, len(args))
	for i, arg := range args {
		switch {
		case arg.CanInt():
			texts[i] = fmt.Sprint(arg.Int())
		case arg.CanUint():
			texts[i] = fmt.Sprint(arg.Uint())
		case arg.Kind() == reflect.String:
			texts[i] = arg.String()
		case arg.Kind() == reflect.Bool:
			texts[i] = fmt.Sprint(arg.Bool())
		case arg.CanFloat() || arg.CanComplex():
			texts[i] = fmt.Sprintf("%#v", arg)
		case arg.Kind() == reflect.Slice:
			texts[i] = fmt.Sprintf("[%d/%d]%#x", arg.Len(), arg.Cap(), arg.Pointer())
		case arg.Kind() == reflect.Interface:
			texts[i] = fmt.Sprintf("(%T)", arg.Interface()) // in place of two addresses
		default:
			texts[i] = fmt.Sprintf("%#x", arg.Pointer())
		}
	}
	return texts
}

func appendSlice(v []reflect.Value) []reflect.Value {
	more := v[1]
	if more.Kind() == reflect.String {
		more = rtype.Reinterpret(reflect.ValueOf([]byte(more.String())), v[0].Type())
	}
	return values(reflect.AppendSlice(v[0], more))
}

func complexBuiltin(name string, v []reflect.Value) reflect.Value {
	switch name {
	case "real":
		return reflect.ValueOf(real(v[0].Complex()))
	case "imag":
		return reflect.ValueOf(imag(v[0].Complex()))
	}
	return reflect.ValueOf(complex(v[0].Float(), v[1].Float()))
}

func (e *emitter) extreme(in *ssa.Call, least bool) {
	args := in.Call.Args
	if is(in, types.IsFloat) {
		// NaN and negative zero do not follow from comparisons.
		t := e.typeOf(in)
		e.host(in, func(v []reflect.Value) []reflect.Value {
			low, high := v[0].Float(), v[0].Float()
			for _, x := range v[1:] {
				low, high = min(low, x.Float()), max(high, x.Float())
			}
			if least {
				return values(reflect.ValueOf(low).Convert(t))
			}
			return values(reflect.ValueOf(high).Convert(t))
		}, args...)
		return
	}
	result, beaten := e.result(in), " < "
	if least {
		beaten = " > "
	}
	e.linef("%s = %s", result, e.operand(args[0]))
	for _, arg := range args[1:] {
		e.linef("if %s { %s = %s }", e.test(result+beaten+e.operand(arg)), result, e.operand(arg))
	}
}
