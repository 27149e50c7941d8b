package jit

import (
	"github.com/wrun-project/wrun/internal/native"
	"github.com/wrun-project/wrun/internal/vm"
)

// Host0 is like [Host1], for no parameters.
func Host0[R Result](fn func(*Caller) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	})
}

// Host1 makes a host function of one parameter, whose signature follows from the
// Go types. Calls allocate nothing.
func Host1[A Number, R Result](fn func(*Caller, A) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A]())
}

// Host2 is like [Host1], for two parameters.
func Host2[A, B Number, R Result](fn func(*Caller, A, B) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B]())
}

// Host3 is like [Host1], for three parameters.
func Host3[A, B, C Number, R Result](fn func(*Caller, A, B, C) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C]())
}

// Host4 is like [Host1], for four parameters.
func Host4[A, B, C, D Number, R Result](fn func(*Caller, A, B, C, D) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]), native.FromWord[D](w[3]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C](), valType[D]())
}

// Host5 is like [Host1], for five parameters.
func Host5[A, B, C, D, E Number, R Result](fn func(*Caller, A, B, C, D, E) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]), native.FromWord[D](w[3]), native.FromWord[E](w[4]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C](), valType[D](), valType[E]())
}

// Host6 is like [Host1], for six parameters.
func Host6[A, B, C, D, E, F Number, R Result](fn func(*Caller, A, B, C, D, E, F) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]), native.FromWord[D](w[3]), native.FromWord[E](w[4]), native.FromWord[F](w[5]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C](), valType[D](), valType[E](), valType[F]())
}

// Host7 is like [Host1], for seven parameters.
func Host7[A, B, C, D, E, F, G Number, R Result](fn func(*Caller, A, B, C, D, E, F, G) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]), native.FromWord[D](w[3]), native.FromWord[E](w[4]), native.FromWord[F](w[5]), native.FromWord[G](w[6]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C](), valType[D](), valType[E](), valType[F](), valType[G]())
}

// Host8 is like [Host1], for eight parameters.
func Host8[A, B, C, D, E, F, G, H Number, R Result](fn func(*Caller, A, B, C, D, E, F, G, H) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]), native.FromWord[D](w[3]), native.FromWord[E](w[4]), native.FromWord[F](w[5]), native.FromWord[G](w[6]), native.FromWord[H](w[7]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C](), valType[D](), valType[E](), valType[F](), valType[G](), valType[H]())
}

// Host9 is like [Host1], for nine parameters.
func Host9[A, B, C, D, E, F, G, H, I Number, R Result](fn func(*Caller, A, B, C, D, E, F, G, H, I) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]), native.FromWord[D](w[3]), native.FromWord[E](w[4]), native.FromWord[F](w[5]), native.FromWord[G](w[6]), native.FromWord[H](w[7]), native.FromWord[I](w[8]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C](), valType[D](), valType[E](), valType[F](), valType[G](), valType[H](), valType[I]())
}

// Host10 is like [Host1], for ten parameters.
func Host10[A, B, C, D, E, F, G, H, I, J Number, R Result](fn func(*Caller, A, B, C, D, E, F, G, H, I, J) (R, error)) *HostFunc {
	return typedHost[R](func(caller *vm.Instance, w *vm.Words) error {
		result, err := fn((*Caller)(caller), native.FromWord[A](w[0]), native.FromWord[B](w[1]), native.FromWord[C](w[2]), native.FromWord[D](w[3]), native.FromWord[E](w[4]), native.FromWord[F](w[5]), native.FromWord[G](w[6]), native.FromWord[H](w[7]), native.FromWord[I](w[8]), native.FromWord[J](w[9]))
		if err != nil {
			return internalError(err)
		}
		w[0] = native.ToWord(result)
		return nil
	}, valType[A](), valType[B](), valType[C](), valType[D](), valType[E](), valType[F](), valType[G](), valType[H](), valType[I](), valType[J]())
}
