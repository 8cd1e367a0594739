//go:build linux || darwin || freebsd

package botauth

import (
	"io/fs"
	"syscall"
)

const mountReadOnly = 1 // ST_RDONLY on Linux, MNT_RDONLY on the others

// exposed reports whether the group may do more than read the file, or anyone
// else anything. Docker and Kubernetes mount secrets as 0444 and 0644, read-only
// and for one container alone, so on a read-only mount the mode is not judged.
func exposed(path string, mode fs.FileMode) bool {
	if mode.Perm()&0o037 == 0 {
		return false
	}
	var mount syscall.Statfs_t
	return syscall.Statfs(path, &mount) != nil || mount.Flags&mountReadOnly == 0
}
