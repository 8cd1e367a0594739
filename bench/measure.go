package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// runLimit bounds every program that is measured.
const runLimit = 15 * time.Minute

func binary(name string) string {
	path, _ := filepath.Abs(filepath.Join("bin", "bench", name))
	return path
}

func build(name, module, pkg string) error {
	if out, err := exec.Command("go", "build", "-C", module, "-o", binary(name), pkg).CombinedOutput(); err != nil {
		return fmt.Errorf("build %s: %w\n%s", name, err, out)
	}
	return nil
}

// sample is one run of a program.
type sample struct {
	start     time.Time
	wall, cpu time.Duration
	peakMB    float64
	lines     int
	// split says which processes used the CPU, where there are several.
	split string
	farmLog
}

func (s sample) rate() float64 { return float64(len(s.served)) / s.wall.Seconds() }

func (s sample) cpuPerPage() float64 { return s.cpu.Seconds() * 1000 / float64(len(s.served)) }

// job is a program to measure, with its data folder.
type job struct {
	program, home string
	args, env     []string
	// enough, if set, interrupts the program once it is true.
	enough func() bool
}

func (j job) command(ctx context.Context) *exec.Cmd {
	cmd := exec.CommandContext(ctx, binary(j.program), j.args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GALATEO_") || strings.HasPrefix(variable, "TEMPORAL_")
	})
	cmd.Env = append(append(cmd.Env, "GALATEO_DATA_DIR="+j.home), j.env...)
	return cmd
}

// measure runs the job with its output going to a file, as a user's would.
func (b *bench) measure(j job, f *farm) (s sample, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), runLimit)
	defer cancel()
	out, err := os.Create(filepath.Join(b.dir, "out.jsonl"))
	if err != nil {
		return s, err
	}
	defer out.Close()
	var messages bytes.Buffer
	cmd := j.command(ctx)
	cmd.Stdout, cmd.Stderr, s.start = out, &messages, time.Now()
	if err := cmd.Start(); err != nil {
		return s, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	interrupted := false
	for running := true; running; {
		select {
		case err = <-ended:
			running = false
		case <-time.After(20 * time.Millisecond):
			s.peakMB = max(s.peakMB, peakMB(cmd.Process.Pid))
			if j.enough != nil && !interrupted && j.enough() {
				interrupted = cmd.Process.Signal(syscall.SIGINT) == nil
			}
		}
	}
	s.wall, s.cpu = time.Since(s.start), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime()
	if err != nil && !interrupted {
		return s, fmt.Errorf("%s %v: %w\n%s", j.program, j.args, err, messages.Bytes())
	}
	if f != nil {
		s.farmLog = f.takeLog()
	}
	printed, err := os.ReadFile(out.Name())
	s.lines = bytes.Count(printed, []byte("\n"))
	return s, err
}

// peakMB reads Linux's record of a process's largest resident size. Unlike
// getrusage's, it does not start from the parent's.
func peakMB(pid int) (mb float64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &mb) // a process that has ended has none
	return mb * 1024 / 1e6
}

// cpuOf returns the CPU time of a running process and its children, living or not.
func cpuOf(pid int) (total time.Duration) {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])); len(fields) > 14 {
		for _, field := range fields[11:15] {
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * 10 * time.Millisecond
		}
	}
	children, _ := exec.Command("pgrep", "-P", strconv.Itoa(pid)).Output() // it fails when there are none
	for child := range strings.FieldsSeq(string(children)) {
		id, _ := strconv.Atoi(child)
		total += cpuOf(id)
	}
	return total
}

func median(samples []sample, of func(sample) float64) float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = of(s)
	}
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func (b *bench) home() string { return filepath.Join(b.dir, "home") }

// newHome empties the data folder and returns it.
func (b *bench) newHome() string {
	os.RemoveAll(b.home())
	return b.home()
}

func crawlJob(home, seeds string, flags ...string) job {
	return job{program: "starter", home: home, args: append([]string{"crawl", "--allow-private", "--seeds", seeds}, flags...)}
}
