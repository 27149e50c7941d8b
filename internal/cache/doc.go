// Package cache keeps optimized machine code in files, one [Entry] for each module.
//
// An entry is a header, a sorted index, and a record for each function:
//
//	magic, key, count, checksum of the index | function, offset, size, checksum ... | records
//
// Only the index is read at first, and each record when its function is wanted. A file
// is never changed: a new one is renamed over it. Whatever is missing, damaged or not
// sealed counts as absent.
//
// Entries are executed, and a guest may have the folder in a writable mount. A file is
// therefore sealed by a mode that WASI can neither give a file nor write through. A guest
// can still move sealed files about, but each holds its own key.
//
// key.go names entries, record.go encodes code, and folder.go owns the files.
package cache
