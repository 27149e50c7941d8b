package jit

import (
	"context"

	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/internal/vm"
)

// The closures below repeat their shortcut because one more call would add a fifth to its time.

func complete[R Result](ctx context.Context, fn *vm.Func, result uint64, event native.Event, args ...uint64) (R, error) {
	result, err := fn.Complete(ctx, result, event, args)
	if err != nil {
		err = publicError(err)
	}
	return native.FromWord[R](result), err
}

// Export0 is like [Export1], for no parameters.
func Export0[R Result](instance *Instance, name string) (func(context.Context) (R, error), error) {
	fn, err := typedExport[R](instance, name)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (R, error) {
		event, result := native.Refused, uint64(0)
		if fn.HasShortcut() && ctx.Err() == nil {
			event, result = fn.TryShortcut(0, 0, 0, 0, 0, 0)
		}
		if event == native.Finished {
			return native.FromWord[R](result), nil
		}
		return complete[R](ctx, fn, result, event)
	}, nil
}

// Export1 returns an exported function of one parameter as a Go function, after
// checking its signature. Calls allocate nothing, and fail as [Func.Call] does.
func Export1[A Number, R Result](instance *Instance, name string) (func(context.Context, A) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A) (R, error) {
		event, result := native.Refused, uint64(0)
		if fn.HasShortcut() && ctx.Err() == nil {
			event, result = fn.TryShortcut(native.ToWord(a), 0, 0, 0, 0, 0)
		}
		if event == native.Finished {
			return native.FromWord[R](result), nil
		}
		return complete[R](ctx, fn, result, event, native.ToWord(a))
	}, nil
}

// Export2 is like [Export1], for two parameters.
func Export2[A, B Number, R Result](instance *Instance, name string) (func(context.Context, A, B) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B) (R, error) {
		event, result := native.Refused, uint64(0)
		if fn.HasShortcut() && ctx.Err() == nil {
			event, result = fn.TryShortcut(native.ToWord(a), native.ToWord(b), 0, 0, 0, 0)
		}
		if event == native.Finished {
			return native.FromWord[R](result), nil
		}
		return complete[R](ctx, fn, result, event, native.ToWord(a), native.ToWord(b))
	}, nil
}

// Export3 is like [Export1], for three parameters.
func Export3[A, B, C Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C) (R, error) {
		event, result := native.Refused, uint64(0)
		if fn.HasShortcut() && ctx.Err() == nil {
			event, result = fn.TryShortcut(native.ToWord(a), native.ToWord(b), native.ToWord(c), 0, 0, 0)
		}
		if event == native.Finished {
			return native.FromWord[R](result), nil
		}
		return complete[R](ctx, fn, result, event, native.ToWord(a), native.ToWord(b), native.ToWord(c))
	}, nil
}

// Export4 is like [Export1], for four parameters.
func Export4[A, B, C, D Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C, D) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C](), valType[D]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C, d D) (R, error) {
		event, result := native.Refused, uint64(0)
		if fn.HasShortcut() && ctx.Err() == nil {
			event, result = fn.TryShortcut(native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d), 0, 0)
		}
		if event == native.Finished {
			return native.FromWord[R](result), nil
		}
		return complete[R](ctx, fn, result, event, native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d))
	}, nil
}

// Export5 is like [Export1], for five parameters.
func Export5[A, B, C, D, E Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C, D, E) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C](), valType[D](), valType[E]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C, d D, e E) (R, error) {
		event, result := native.Refused, uint64(0)
		if fn.HasShortcut() && ctx.Err() == nil {
			event, result = fn.TryShortcut(native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d), native.ToWord(e), 0)
		}
		if event == native.Finished {
			return native.FromWord[R](result), nil
		}
		return complete[R](ctx, fn, result, event, native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d), native.ToWord(e))
	}, nil
}

// Export6 is like [Export1], for six parameters.
func Export6[A, B, C, D, E, F Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C, D, E, F) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C](), valType[D](), valType[E](), valType[F]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C, d D, e E, f F) (R, error) {
		event, result := native.Refused, uint64(0)
		if fn.HasShortcut() && ctx.Err() == nil {
			event, result = fn.TryShortcut(native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d), native.ToWord(e), native.ToWord(f))
		}
		if event == native.Finished {
			return native.FromWord[R](result), nil
		}
		return complete[R](ctx, fn, result, event, native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d), native.ToWord(e), native.ToWord(f))
	}, nil
}
