//go:build !js && !plan9

package wasi

import "syscall"

const textBusy = syscall.ETXTBSY
