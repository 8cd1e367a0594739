//go:build !linux && !darwin && !freebsd

package botauth

import (
	"io/fs"
	"runtime"
)

// exposed reports whether other users have any access. On Windows the mode
// does not tell.
func exposed(_ string, mode fs.FileMode) bool {
	return runtime.GOOS != "windows" && mode.Perm()&0o077 != 0
}
