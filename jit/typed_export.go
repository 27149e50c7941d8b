package jit

import (
	"context"

	"github.com/wrun-project/wrun/internal/native"
)

// Export0 is like [Export1], for no parameters.
func Export0[R Result](instance *Instance, name string) (func(context.Context) (R, error), error) {
	fn, err := typedExport[R](instance, name)
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (R, error) {
		result, err := fn.CallWords(ctx)
		if err != nil {
			err = publicError(err)
		}
		return native.FromWord[R](result), err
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
		result, err := fn.CallWords(ctx, native.ToWord(a))
		if err != nil {
			err = publicError(err)
		}
		return native.FromWord[R](result), err
	}, nil
}

// Export2 is like [Export1], for two parameters.
func Export2[A, B Number, R Result](instance *Instance, name string) (func(context.Context, A, B) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B) (R, error) {
		result, err := fn.CallWords(ctx, native.ToWord(a), native.ToWord(b))
		if err != nil {
			err = publicError(err)
		}
		return native.FromWord[R](result), err
	}, nil
}

// Export3 is like [Export1], for three parameters.
func Export3[A, B, C Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C) (R, error) {
		result, err := fn.CallWords(ctx, native.ToWord(a), native.ToWord(b), native.ToWord(c))
		if err != nil {
			err = publicError(err)
		}
		return native.FromWord[R](result), err
	}, nil
}

// Export4 is like [Export1], for four parameters.
func Export4[A, B, C, D Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C, D) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C](), valType[D]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C, d D) (R, error) {
		result, err := fn.CallWords(ctx, native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d))
		if err != nil {
			err = publicError(err)
		}
		return native.FromWord[R](result), err
	}, nil
}

// Export5 is like [Export1], for five parameters.
func Export5[A, B, C, D, E Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C, D, E) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C](), valType[D](), valType[E]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C, d D, e E) (R, error) {
		result, err := fn.CallWords(ctx, native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d), native.ToWord(e))
		if err != nil {
			err = publicError(err)
		}
		return native.FromWord[R](result), err
	}, nil
}

// Export6 is like [Export1], for six parameters.
func Export6[A, B, C, D, E, F Number, R Result](instance *Instance, name string) (func(context.Context, A, B, C, D, E, F) (R, error), error) {
	fn, err := typedExport[R](instance, name, valType[A](), valType[B](), valType[C](), valType[D](), valType[E](), valType[F]())
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, a A, b B, c C, d D, e E, f F) (R, error) {
		result, err := fn.CallWords(ctx, native.ToWord(a), native.ToWord(b), native.ToWord(c), native.ToWord(d), native.ToWord(e), native.ToWord(f))
		if err != nil {
			err = publicError(err)
		}
		return native.FromWord[R](result), err
	}, nil
}
