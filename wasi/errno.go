package wasi

import (
	"errors"
	"io"
	"io/fs"
	"strings"
)

// An errno is a failure as the guest sees it.
type errno uint8

// The errors that this package raises itself; hostErrnos covers the rest.
const (
	success        errno = 0
	errAccess      errno = 2
	errAgain       errno = 6
	errBadFD       errno = 8
	errExist       errno = 20
	errFault       errno = 21
	errFileTooBig  errno = 22
	errInvalid     errno = 28
	errIO          errno = 29
	errIsDir       errno = 31
	errLoop        errno = 32
	errTooManyFDs  errno = 33
	errNameTooLong errno = 37
	errNoEntry     errno = 44
	errNotDir      errno = 54
	errNotSocket   errno = 57
	errUnsupported errno = 58
	errPipe        errno = 64
	errReadOnly    errno = 69
	errNotSeekable errno = 70
	errCrossDevice errno = 75
	errNotCapable  errno = 76
)

const errnoNames = `success 2big acces addrinuse addrnotavail afnosupport again already badf badmsg
	busy canceled child connaborted connrefused connreset deadlk destaddrreq dom dquot
	exist fault fbig hostunreach idrm ilseq inprogress intr inval io
	isconn isdir loop mfile mlink msgsize multihop nametoolong netdown netreset
	netunreach nfile nobufs nodev noent noexec nolck nolink nomem nomsg
	noprotoopt nospc nosys notconn notdir notempty notrecoverable notsock notsup notty
	nxio overflow ownerdead perm pipe proto protonosupport prototype range rofs
	spipe srch stale timedout txtbsy xdev notcapable`

func (e errno) Error() string { return strings.Fields(errnoNames)[e] }

var portableErrnos = [...]struct {
	err   error
	errno errno
}{
	{fs.ErrNotExist, errNoEntry},
	{fs.ErrExist, errExist},
	{fs.ErrPermission, errAccess},
	{fs.ErrInvalid, errInvalid},
	{fs.ErrClosed, errBadFD},
	{io.ErrClosedPipe, errPipe},
	{errors.ErrUnsupported, errUnsupported},
}

func errnoOf(err error) errno {
	if err == nil {
		return success
	}
	if own, ok := errors.AsType[errno](err); ok {
		return own
	}
	if translated, _ := hostErrno(err); translated != success {
		return translated
	}
	for _, row := range portableErrnos {
		if errors.Is(err, row.err) {
			return row.errno
		}
	}
	return errIO
}
