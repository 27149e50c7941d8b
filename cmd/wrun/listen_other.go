//go:build !unix

package main

import (
	"errors"
	"net/netip"
	"os"
)

func listen(netip.AddrPort) (*os.File, int, error) {
	return nil, 0, errors.New("--listen needs Linux or macOS")
}
