// Package store keeps steps and sessions in PostgreSQL.
package store

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"example.com/truegreen"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Schema orders steps by seq, because their indexes repeat and their times tie.
const Schema = `
CREATE TABLE sessions (id uuid PRIMARY KEY, data jsonb, summary jsonb);
CREATE TABLE steps (
	seq bigint GENERATED ALWAYS AS IDENTITY,
	session_id uuid REFERENCES sessions,
	index integer NOT NULL,
	type text NOT NULL,
	content text NOT NULL,
	tool_args jsonb,
	duration_ms bigint NOT NULL,
	prompt_tokens integer NOT NULL,
	completion_tokens integer NOT NULL,
	created_at timestamptz NOT NULL DEFAULT now(),
	PRIMARY KEY (session_id, seq)
)`

// Store is both a step store and a session store.
type Store struct{ Pool *pgxpool.Pool }

func (s *Store) Append(ctx context.Context, step truegreen.Step) error {
	// A batch is one transaction. The lock makes a session's steps commit in the order of their seq.
	var batch pgx.Batch
	batch.Queue(`SELECT FROM sessions WHERE id = $1 FOR NO KEY UPDATE`, step.SessionID)
	batch.Queue(`INSERT INTO steps (session_id, index, type, content, tool_args, duration_ms, prompt_tokens,
		completion_tokens) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		step.SessionID, step.Index, step.Type, step.Content, []byte(step.ToolArgs), step.Duration.Milliseconds(),
		step.PromptTokens, step.CompletionTokens)
	return s.Pool.SendBatch(ctx, &batch).Close()
}

func (s *Store) LastN(ctx context.Context, sessionID string, n int) ([]truegreen.Step, error) {
	rows, _ := s.Pool.Query(ctx, `SELECT session_id, index, type, content, tool_args, duration_ms, prompt_tokens,
		completion_tokens, created_at
		FROM (SELECT * FROM steps WHERE session_id = $1 ORDER BY seq DESC LIMIT $2) newest ORDER BY seq`, sessionID, n)
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (step truegreen.Step, err error) {
		var milliseconds int64
		err = row.Scan(&step.SessionID, &step.Index, &step.Type, &step.Content, (*[]byte)(&step.ToolArgs),
			&milliseconds, &step.PromptTokens, &step.CompletionTokens, &step.CreatedAt)
		step.Duration = time.Duration(milliseconds) * time.Millisecond
		return step, err
	})
}

func (s *Store) Get(ctx context.Context, sessionID string) (json.RawMessage, error) {
	var data []byte
	err := s.Pool.QueryRow(ctx, `SELECT data FROM sessions WHERE id = $1`, sessionID).Scan(&data)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil
	}
	return data, err
}

func (s *Store) Exists(ctx context.Context, sessionID string) (exists bool, err error) {
	err = s.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM sessions WHERE id = $1)`, sessionID).Scan(&exists)
	return exists, err
}

func (s *Store) UpdateData(ctx context.Context, sessionID string, data json.RawMessage) error {
	_, err := s.Pool.Exec(ctx, `INSERT INTO sessions (id, data) VALUES ($1, $2)
		ON CONFLICT (id) DO UPDATE SET data = excluded.data`, sessionID, []byte(data))
	return err
}

func (s *Store) Finalize(ctx context.Context, sessionID string, summary truegreen.SessionSummary) error {
	_, err := s.Pool.Exec(ctx, `UPDATE sessions SET summary = $2 WHERE id = $1`, sessionID, summary)
	return err
}
