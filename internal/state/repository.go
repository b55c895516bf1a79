package state

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/dflineage/dflineage/internal/sink"
	"github.com/dflineage/dflineage/lineage/dataform"
)

// WithRepository runs do under the lease that a repository's environments share. Each time
// it finds the lease held, it asks giveUp whether to return [sink.ErrBusy] or to go on waiting.
func (s *Store) WithRepository(
	ctx context.Context, repo dataform.Repository, giveUp func() bool, do func(context.Context) error,
) error {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval = 50*time.Millisecond, 2*time.Second
	lease, err := backoff.Retry(ctx, func() (lease *Lease, err error) {
		entry, err := s.read(ctx, "repositories/"+repo.String()+"/lease.json")
		if err == nil {
			lease, err = s.acquire(ctx, entry, nil)
		}
		if err != nil && (!errors.Is(err, sink.ErrBusy) || giveUp()) {
			err = backoff.Permanent(err)
		}
		return lease, err
	}, backoff.WithBackOff(pace), backoff.WithMaxElapsedTime(0))
	if err != nil {
		return fmt.Errorf("taking the lease of repository %s: %w", repo, err)
	}
	defer lease.Close()
	err = lease.Do(ctx, do)

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), safetyMargin)
	defer cancel()
	_, _ = lease.End(ctx, Record{}, nil) // it records nothing, and expires if this fails
	if errors.Is(err, ErrLeaseLost) {
		return errors.Join(err, s.repairRepository(ctx, repo))
	}
	return err
}

// repairRepository has every environment of a repository repaired, as a late write may have hit a row that they share.
func (s *Store) repairRepository(ctx context.Context, repo dataform.Repository) error {
	envs, err := s.Environments(ctx, repo.String())
	for env := range envs {
		err = errors.Join(err, s.RequestRepair(ctx, env))
	}
	return err
}
