package home

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestVersionNamesTheCommit(t *testing.T) {
	for _, c := range []struct{ version, revision, modified, want string }{
		{"v1.2.0", "0123abc", "false", "galateo v1.2.0 (commit 0123abc)"},
		{"(devel)", "0123abc", "true", "galateo 0.1.0-dev (commit 0123abc, with uncommitted changes)"},
		{"v0.0.0-20270104120000-0123abcdef01", "", "", "galateo v0.0.0-20270104120000-0123abcdef01"},
		{"(devel)", "", "", "galateo 0.1.0-dev (commit not recorded: build in a git clone, with -buildvcs=true)"},
	} {
		require.Equal(t, c.want, describeBuild(&debug.BuildInfo{Main: debug.Module{Version: c.version},
			Settings: []debug.BuildSetting{{Key: "vcs.revision", Value: c.revision}, {Key: "vcs.modified", Value: c.modified}}}))
	}
}
