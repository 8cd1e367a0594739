package home

import (
	"runtime/debug"
	"strings"
)

// Version returns the program's version and commit, as the Go toolchain recorded them.
func Version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return describeBuild(info)
}

func describeBuild(info *debug.BuildInfo) string {
	version := info.Main.Version
	if version == "" || version == "(devel)" {
		version = "0.1.0-dev"
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	commit := settings["vcs.revision"]
	switch {
	case commit != "" && settings["vcs.modified"] == "true":
		commit += ", with uncommitted changes"
	case commit == "" && strings.HasPrefix(version, "v"):
		return "galateo " + version // from the module proxy: a tag, or a version that ends in the commit
	case commit == "":
		commit = "not recorded: build in a git clone, with -buildvcs=true"
	}
	return "galateo " + version + " (commit " + commit + ")"
}
