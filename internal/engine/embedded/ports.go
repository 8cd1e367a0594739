package embedded

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"

	"github.com/moby/sys/atomicwriter"
)

const portsFile = "temporal.json"

// Ports are where the server of a data folder listens, on loopback.
type Ports struct {
	Temporal int `json:"temporal_port"`
	UI       int `json:"ui_port"`
}

// Address is for clients such as the temporal CLI.
func (p Ports) Address() string { return address(p.Temporal) }

// UIURL is for a browser.
func (p Ports) UIURL() string { return "http://" + address(p.UI) }

// Published returns the ports that the folder's server used last; zero if none.
func Published(dir string) (ports Ports) {
	if text, err := os.ReadFile(filepath.Join(dir, portsFile)); err == nil {
		_ = json.Unmarshal(text, &ports) // new ones are chosen
	}
	return ports
}

// choosePorts keeps the folder's ports from one run to the next where they are
// free, and publishes them.
func choosePorts(dir string) (ports Ports, internal []int, err error) {
	var held []net.Listener
	defer func() {
		for _, listener := range held {
			listener.Close()
		}
	}()
	choose := func(variable string, port int) int {
		text := os.Getenv(variable)
		if text != "" {
			port, _ = strconv.Atoi(text)
		}
		for attempt := 0; ; attempt++ {
			listener, failure := net.Listen("tcp", address(port))
			if failure == nil {
				if held = append(held, listener); port != 0 {
					return port
				}
				failure = errors.New("it is no port number")
			}
			if text != "" || attempt == 100 {
				err = errors.Join(err, fmt.Errorf("cannot listen on %s=%s: %w", variable, text, failure))
				return 0
			}
			// Below the range from which the system takes outgoing connections' ports.
			port = 20000 + rand.IntN(12000)
		}
	}
	last := Published(dir)
	ports = Ports{choose("GALATEO_TEMPORAL_PORT", last.Temporal), choose("GALATEO_UI_PORT", last.UI)}
	internal = []int{choose("", 0), choose("", 0), choose("", 0)}
	if err != nil {
		return ports, nil, err
	}
	text, _ := json.Marshal(ports)
	return ports, internal, atomicwriter.WriteFile(filepath.Join(dir, portsFile), text, 0o600)
}
