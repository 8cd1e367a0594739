package store

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"strings"
	"text/template"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// dialect is the little that the two databases spell differently in the schema.
type dialect struct {
	Postgres                           bool
	Key, Bytes, Serial, Clustered, Now string
	FeedLock                           int64
	// Formats for the views, each around a column or expression.
	time, json, field, decimal string
}

func (d dialect) render(name string) (string, error) {
	around := func(format string) func(...any) string {
		return func(args ...any) string { return fmt.Sprintf(format, args...) }
	}
	funcs := template.FuncMap{"time": around(d.time), "json": around(d.json), "field": around(d.field), "decimal": around(d.decimal)}
	parsed, err := template.New(name).Funcs(funcs).ParseFS(migrationFiles, "migrations/"+name)
	if err != nil {
		return "", err
	}
	var script strings.Builder
	err = parsed.Execute(&script, d)
	return script.String(), err
}

// isLatest reports whether a schema version is the one that this program needs.
func isLatest(version int) bool {
	files, err := fs.ReadDir(migrationFiles, "migrations")
	return err == nil && version == len(files)
}

// migrate brings the schema up to date, and refuses one from a later release.
func migrate(ctx context.Context, db *sql.DB, name goose.Dialect, d dialect, options ...goose.ProviderOption) error {
	files, err := fs.ReadDir(migrationFiles, "migrations")
	if err != nil {
		return err
	}
	var migrations []*goose.Migration
	for i, file := range files {
		up := &goose.GoFunc{RunTx: func(ctx context.Context, tx *sql.Tx) error {
			script, err := d.render(file.Name())
			if err == nil {
				_, err = tx.ExecContext(ctx, script)
			}
			return err
		}}
		migrations = append(migrations, goose.NewGoMigration(int64(i+1), up, nil))
	}
	options = append(options, goose.WithGoMigrations(migrations...), goose.WithDisableGlobalRegistry(true))
	provider, err := goose.NewProvider(name, db, nil, options...)
	if err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("migrate: %w", err)
	}
	found, known, err := provider.GetVersions(ctx)
	if err == nil && found > known {
		err = fmt.Errorf("its schema is version %d, and this program knows only up to %d: upgrade the program", found, known)
	}
	return err
}
