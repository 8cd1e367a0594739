package gate

import (
	"net"
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/galateo-crawler/galateo/internal/profile"
)

func TestWhoseFaultAFailedConnectionIs(t *testing.T) {
	dialing := func(cause syscall.Errno) error {
		return &net.OpError{Op: "dial", Net: "tcp", Err: os.NewSyscallError("socket", cause)}
	}
	for err, ours := range map[error]bool{
		dialing(syscall.EMFILE):       true,
		dialing(syscall.ENOBUFS):      true,
		dialing(syscall.ECONNREFUSED): false,
		&net.DNSError{Name: "park.example", Err: dialing(syscall.ENFILE).Error()}: true,
		&net.DNSError{Name: "park.example", Err: "no such host"}:                  false,
	} {
		require.Equal(t, ours, new(Gate).ownFault(t.Context(), profile.Network{}, err) != nil, err)
	}
}
