package main

import (
	"os"
	"path/filepath"
	"time"

	"github.com/galateo-crawler/galateo/internal/botauth"
	"github.com/galateo-crawler/galateo/internal/output"
)

type keysCommand struct {
	New    keysNewCommand    `cmd:"" help:"Create a key. The first signs at once; a later one is only published until 'keys use'."`
	List   keysListCommand   `cmd:"" help:"List the keys by thumbprint."`
	Use    keysUseCommand    `cmd:"" help:"Sign with a published key from now on."`
	Retire keysRetireCommand `cmd:"" help:"Stop publishing a key, and erase its private part."`
}

var keyColumns = []output.Column[botauth.KeyInfo]{
	{Name: "thumbprint", Value: func(k botauth.KeyInfo) string { return k.Thumbprint }},
	{Name: "state", Value: func(k botauth.KeyInfo) string { return string(k.State) }},
	{Name: "created", Value: func(k botauth.KeyInfo) string { return output.Time(k.Created) }},
}

type keysNewCommand struct{}

func (*keysNewCommand) Run(s *session) error {
	if err := os.MkdirAll(filepath.Dir(s.home.KeyFile), 0o700); err != nil {
		return err
	}
	key, err := botauth.NewKey(s.home.KeyFile, time.Now())
	if err != nil {
		return err
	}
	say("The key is in %s.", s.home.KeyFile)
	return printList(s, keyColumns, []botauth.KeyInfo{key})
}

type keysListCommand struct{}

func (*keysListCommand) Run(s *session) error { return listKeys(s, nil) }

func listKeys(s *session, failure error) error {
	if failure != nil {
		return failure
	}
	keys, err := botauth.Load(s.home.KeyFile)
	if err != nil {
		return err
	}
	return printList(s, keyColumns, keys.List())
}

type keysUseCommand struct {
	Thumbprint string `arg:"" help:"Or its first letters."`
}

func (c *keysUseCommand) Run(s *session) error {
	return listKeys(s, botauth.Use(s.home.KeyFile, c.Thumbprint))
}

type keysRetireCommand keysUseCommand

func (c *keysRetireCommand) Run(s *session) error {
	return listKeys(s, botauth.Retire(s.home.KeyFile, c.Thumbprint))
}
