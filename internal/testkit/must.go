package testkit

// Must panics rather than failing a test, so that it can wrap a call.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
