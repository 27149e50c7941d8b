package wasi

// Rights say which functions a descriptor may be given to. A guest can only drop them.
type rights uint64

const (
	rightDatasync rights = 1 << iota
	rightRead
	rightSeek
	rightSetFlags
	rightSync
	rightTell
	rightWrite
	rightAdvise
	rightAllocate
	rightCreateDirectory
	rightCreateFile
	rightLinkSource
	rightLinkTarget
	rightOpen
	rightReaddir
	rightReadlink
	rightRenameSource
	rightRenameTarget
	rightPathStat
	rightPathSetSize
	rightPathSetTimes
	rightStat
	rightSetSize
	rightSetTimes
	rightSymlink
	rightRemoveDirectory
	rightUnlink
	rightPoll
	rightShutdown
	rightAccept
)

// The rights that apply to each kind of descriptor.
const (
	streamRights   = rightSetFlags | rightStat | rightPoll
	socketRights   = streamRights | rightRead | rightWrite | rightShutdown
	listenerRights = streamRights | rightRead | rightAccept
	mutatingRights = rightWrite | rightAllocate | rightSetSize | rightSetTimes
	fileRights     = streamRights | mutatingRights | rightRead | rightSeek | rightTell |
		rightAdvise | rightSync | rightDatasync
	directoryRights = rightOpen | rightReaddir | rightReadlink | rightStat | rightPathStat |
		rightCreateDirectory | rightCreateFile | rightLinkSource | rightLinkTarget | rightSymlink |
		rightRenameSource | rightRenameTarget | rightRemoveDirectory | rightUnlink |
		rightPathSetSize | rightPathSetTimes | rightSetTimes | rightSetFlags | rightSync | rightDatasync
)

// refusal is the error for a descriptor that lacks some rights. Where POSIX has an error
// for the situation it is that one, because guests' libraries act on it.
func refusal(d *descriptor, missing rights) errno {
	_, isDirectory := d.object.(directory)
	_, isSeeker := d.object.(seeker)
	switch {
	case missing&(rightShutdown|rightAccept) != 0 && d.kind != typeSocket:
		return errNotSocket
	case missing&directoryRights&^fileRights != 0 && !isDirectory:
		return errNotDir
	case missing&(rightRead|rightWrite) != 0:
		return errBadFD
	case missing&(rightSeek|rightTell) != 0 && !isDirectory && !isSeeker:
		return errNotSeekable
	}
	return errNotCapable
}
