//go:build !plan9

package wasi

import (
	"errors"
	"slices"
	"syscall"
)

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
	71: syscall.ESRCH, syscall.ESTALE, syscall.ETIMEDOUT, textBusy, syscall.EXDEV,
}

// hostErrno translates an error that the system reported. It gives success for one that has no counterpart.
func hostErrno(err error) (translated errno, fromSystem bool) {
	host, fromSystem := errors.AsType[syscall.Errno](err)
	return errno(max(slices.Index(hostErrnos[:], host), 0)), fromSystem
}
