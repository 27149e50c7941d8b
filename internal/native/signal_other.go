//go:build !linux || !(amd64 || arm64)

package native

import "errors"

func installSignalHandlers() error { return errors.ErrUnsupported }
