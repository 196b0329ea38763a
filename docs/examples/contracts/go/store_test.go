package store

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"example.com/truegreen"
	"github.com/jackc/pgx/v5/pgxpool"
)

// newStore makes a schema of its own in the database that TEST_DATABASE_URL names.
func newStore(t testing.TB) *Store {
	must := func(_ any, err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	url, ctx := os.Getenv("TEST_DATABASE_URL"), context.Background()
	if url == "" {
		t.Fatal("set TEST_DATABASE_URL to a PostgreSQL database for tests")
	}
	config, err := pgxpool.ParseConfig(url)
	must(config, err)
	schema := fmt.Sprintf("contract_%x", rand.Uint64())
	config.ConnConfig.RuntimeParams["search_path"] = schema
	pool, err := pgxpool.NewWithConfig(ctx, config)
	must(pool, err)
	t.Cleanup(pool.Close)
	must(pool.Exec(ctx, "CREATE SCHEMA "+schema+";"+Schema))
	t.Cleanup(func() { must(pool.Exec(ctx, "DROP SCHEMA "+schema+" CASCADE")) })
	return &Store{pool}
}

func reopen[S any](_ context.Context, store S) (S, error) {
	any(store).(*Store).Pool.Reset()
	return store, nil
}

func TestStepStore(t *testing.T) {
	truegreen.StepStoreContract(t, truegreen.StepStoreHarness{
		NewStore: func(t testing.TB) truegreen.StepStore { return newStore(t) },
		EnsureSession: func(ctx context.Context, store truegreen.StepStore, sessionID string) error {
			return store.(*Store).UpdateData(ctx, sessionID, nil)
		},
		Reopen: reopen[truegreen.StepStore],
	}, truegreen.WithStrictVisibility(true))
}

func TestSessionStore(t *testing.T) {
	truegreen.SessionStoreContract(t, truegreen.SessionStoreHarness{
		NewStore: func(t testing.TB) truegreen.SessionStore { return newStore(t) },
		Reopen:   reopen[truegreen.SessionStore],
	})
}
