package wasi

// textBusy matches no error, since this system has no ETXTBSY.
const textBusy = 0
