//go:build !unix

package node

func slotsWithin(slots int) int { return slots }
