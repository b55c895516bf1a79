package openlineage

import (
	"context"
	"strings"

	"github.com/dflineage/dflineage/internal/emit"
	"github.com/dflineage/dflineage/internal/sink"
)

// withdraw takes back the edges of the jobs that the live release lacks, by a run with no datasets.
func (p *publisher) withdraw(ctx context.Context) {
	if !p.Job.MayDelete() {
		return
	}
	live := p.liveKeys()
	var stale []string
	for _, key := range p.Keys() {
		action, rest, _ := strings.Cut(key, "\t")
		switch own := p.Live.Find(action, ""); {
		case live[key], own != nil && own.Action.Incomplete:
		case strings.HasPrefix(key, sourcePrefix):
			p.Delete(key)
		case p.catalog.edgesOnly:
			p.Gap(notWithdrawnGap(action, p.jobNamed(action+rest).Name))
			p.Delete(key)
		default:
			stale = append(stale, key)
		}
	}
	emit.Each(ctx, p.Pass, "withdrawing jobs", stale, func(key string) error {
		e := p.newEvent(strings.Replace(key, "\t", "", 1), nil)
		p.Set(key, emit.Entry{})
		if err := p.sendAsRelease(ctx, e, "withdrawn", p.Job.Now); err != nil {
			return err
		}
		p.Delete(key)
		p.Changed(sink.Delete, "job", e.Job.Name)
		return nil
	})
}

// liveKeys returns the keys of the checkpoint that the live release still needs.
func (p *publisher) liveKeys() map[string]bool {
	live := map[string]bool{destinationKey: true}
	for _, t := range p.Live.All {
		if t.Output == "" {
			continue
		}
		key := jobKey(t.Action.ID, t.Name())
		live[key] = true
		if isAssertion(t) {
			live[jobKey(t.Action.ID, t.Name()+verdictSuffix)] = true
		}
		if sent, _ := p.Get(key); sent.Digest == "" { // the pending job stays until this one has its edges
			live[jobKey(t.Action.ID, t.Name()+pendingSuffix)] = true
		}
		for _, name := range t.Inputs {
			if writer := p.Live.Find(name, ""); writer == nil || !p.isDeclared(writer) {
				live[sourcePrefix+name] = true
			}
		}
	}
	return live
}
