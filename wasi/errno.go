package wasi

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"syscall"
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

// hostErrnos is indexed by errno.
var hostErrnos = [...]syscall.Errno{
	1: syscall.E2BIG, syscall.EACCES, syscall.EADDRINUSE, syscall.EADDRNOTAVAIL, syscall.EAFNOSUPPORT,
	6: syscall.EAGAIN, syscall.EALREADY, syscall.EBADF, syscall.EBADMSG, syscall.EBUSY,
	11: syscall.ECANCELED, syscall.ECHILD, syscall.ECONNABORTED, syscall.ECONNREFUSED, syscall.ECONNRESET,
	16: syscall.EDEADLK, syscall.EDESTADDRREQ, syscall.EDOM, syscall.EDQUOT, syscall.EEXIST,
	21: syscall.EFAULT, syscall.EFBIG, syscall.EHOSTUNREACH, syscall.EIDRM, syscall.EILSEQ,
	26: syscall.EINPROGRESS, syscall.EINTR, syscall.EINVAL, syscall.EIO, syscall.EISCONN,
	31: syscall.EISDIR, syscall.ELOOP, syscall.EMFILE, syscall.EMLINK, syscall.EMSGSIZE,
	37: syscall.ENAMETOOLONG, syscall.ENETDOWN, syscall.ENETRESET, syscall.ENETUNREACH,
	41: syscall.ENFILE, syscall.ENOBUFS, syscall.ENODEV, syscall.ENOENT, syscall.ENOEXEC,
	46: syscall.ENOLCK,
	48: syscall.ENOMEM, syscall.ENOMSG, syscall.ENOPROTOOPT,
	51: syscall.ENOSPC, syscall.ENOSYS, syscall.ENOTCONN, syscall.ENOTDIR, syscall.ENOTEMPTY,
	57: syscall.ENOTSOCK, syscall.ENOTSUP, syscall.ENOTTY, syscall.ENXIO,
	61: syscall.EOVERFLOW,
	63: syscall.EPERM, syscall.EPIPE, syscall.EPROTO,
	66: syscall.EPROTONOSUPPORT, syscall.EPROTOTYPE, syscall.ERANGE, syscall.EROFS, syscall.ESPIPE,
	71: syscall.ESRCH, syscall.ESTALE, syscall.ETIMEDOUT, syscall.ETXTBSY, syscall.EXDEV,
}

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
	if host, ok := errors.AsType[syscall.Errno](err); ok && host != 0 {
		for i, candidate := range hostErrnos {
			if candidate == host {
				return errno(i)
			}
		}
	}
	for _, row := range portableErrnos {
		if errors.Is(err, row.err) {
			return row.errno
		}
	}
	return errIO
}
