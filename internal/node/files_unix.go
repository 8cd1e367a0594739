//go:build unix

package node

import "syscall"

// ownFiles are what the store, Temporal and the servers may have open.
const ownFiles = 128

// slotsWithin returns how many of the slots the limit on open files leaves room for.
// A turn has one connection, and two while it looks a name up or tries both families.
func slotsWithin(slots int) int {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return slots
	}
	return min(slots, max((int(min(limit.Cur, 1<<30))-ownFiles)/2, 1))
}
