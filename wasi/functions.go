package wasi

// preview1 lists the functions that return an errno. A handler reads its arguments by their index here.
func preview1() []function {
	var (
		iovs     = array("iovs", iovecSize)
		buffer   = array("buf", 1)
		path     = pathname("path")
		newPath  = pathname("new_path")
		lookup   = u32("lookup")
		offset   = u64("offset")
		size     = result("size", 4)
		position = result("position", 8)
		newFD    = result("new_fd", 4)
		stat     = result("filestat", filestatSize)
	)
	row := func(name string, run func(*call) error, params ...param) function { return function{name, run, params} }
	return []function{
		row("args_get", argsGet, u32("argv"), u32("buf")),
		row("args_sizes_get", argsSizesGet, result("count", 4), size),
		row("environ_get", environGet, u32("environ"), u32("buf")),
		row("environ_sizes_get", environSizesGet, result("count", 4), size),
		row("clock_res_get", clockResGet, u32("id"), result("resolution", 8)),
		row("clock_time_get", clockTimeGet, u32("id"), u64("precision"), result("time", 8)),
		row("random_get", randomGet, buffer),
		row("proc_raise", procRaise, u32("signal")),
		row("sched_yield", schedYield),
		row("poll_oneoff", pollOneoff, u32("in"), u32("out"), u32("count"), result("events", 4)),

		row("fd_read", fdRead, fd(rightRead), iovs, size),
		row("fd_write", fdWrite, fd(rightWrite), iovs, size),
		row("fd_pread", fdPread, fd(rightRead|rightSeek), iovs, offset, size),
		row("fd_pwrite", fdPwrite, fd(rightWrite|rightSeek), iovs, offset, size),
		row("fd_seek", fdSeek, fd(rightTell), offset, u32("whence"), position),
		row("fd_tell", fdTell, fd(rightTell), position),

		row("fd_advise", fdAdvise, fd(rightAdvise), offset, u64("len"), u32("advice")),
		row("fd_allocate", fdAllocate, fd(rightAllocate), offset, u64("len")),
		row("fd_close", fdClose, u32("fd")),
		row("fd_renumber", fdRenumber, u32("fd"), u32("to")),
		row("fd_datasync", fdSync, fd(rightDatasync)),
		row("fd_sync", fdSync, fd(rightSync)),
		row("fd_fdstat_get", fdStatGet, fd(0), result("fdstat", 24)),
		row("fd_fdstat_set_flags", fdSetFlags, fd(rightSetFlags), u32("flags")),
		row("fd_fdstat_set_rights", fdSetRights, fd(0), u64("base"), u64("inheriting")),
		row("fd_filestat_get", fdFilestatGet, fd(rightStat), stat),
		row("fd_filestat_set_size", fdSetSize, fd(rightSetSize), u64("size")),
		row("fd_filestat_set_times", fdSetTimes, fd(rightSetTimes), u64("atim"), u64("mtim"), u32("flags")),
		row("fd_prestat_get", fdPrestatGet, fd(0), result("prestat", 8)),
		row("fd_prestat_dir_name", fdPrestatDirName, fd(0), buffer),
		row("fd_readdir", fdReaddir, fd(rightReaddir), buffer, u64("cookie"), size),

		row("path_open", pathOpen, fd(rightOpen), lookup, path, u32("oflags"), u64("base"), u64("inheriting"), u32("fdflags"), newFD),
		row("path_filestat_get", pathFilestatGet, fd(rightPathStat), lookup, path, stat),
		row("path_filestat_set_times", pathSetTimes, fd(rightPathSetTimes), lookup, path, u64("atim"), u64("mtim"), u32("flags")),
		row("path_readlink", pathReadlink, fd(rightReadlink), path, buffer, size),
		row("path_create_directory", changePath((*hostDir).mkdir), fd(rightCreateDirectory), path),
		row("path_remove_directory", changePath((*hostDir).rmdir), fd(rightRemoveDirectory), path),
		row("path_unlink_file", changePath((*hostDir).unlink), fd(rightUnlink), path),
		row("path_symlink", pathSymlink, pathname("target"), fd(rightSymlink), newPath),
		row("path_link", pathLink, fd(rightLinkSource), lookup, path, fd(rightLinkTarget), newPath),
		row("path_rename", pathRename, fd(rightRenameSource), path, fd(rightRenameTarget), newPath),

		row("sock_accept", sockAccept, fd(rightAccept), u32("fdflags"), newFD),
		row("sock_recv", sockRecv, fd(rightRead), iovs, u32("flags"), size, result("roflags", 2)),
		row("sock_send", sockSend, fd(rightWrite), iovs, u32("flags"), size),
		row("sock_shutdown", sockShutdown, fd(rightShutdown), u32("how")),
	}
}
