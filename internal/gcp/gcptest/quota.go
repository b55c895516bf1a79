package gcptest

import (
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// EnforceQuotas makes Dataform refuse more than 120 compilation or 60 invocation requests in
// any minute, for each project and region. Reads count, and a refusal names no time to wait.
func (d *Dataform) EnforceQuotas() {
	d.quotas.mu.Lock()
	defer d.quotas.mu.Unlock()
	d.quotas.spent = map[string][]time.Time{}
}

type quotas struct {
	mu    sync.Mutex
	spent map[string][]time.Time // nil while there are no quotas
}

func (q *quotas) spend(r Request) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	for resource, limit := range map[string]int{"CompilationResult": 120, "WorkflowInvocation": 60} {
		if q.spent == nil || !strings.Contains(r.Method, resource) {
			continue
		}
		location, _, _ := strings.Cut(r.Resource, "/repositories/")
		key := resource + " requests in " + location
		q.spent[key] = slices.DeleteFunc(q.spent[key], func(at time.Time) bool { return time.Since(at) >= time.Minute })
		if len(q.spent[key]) >= limit {
			return status.Errorf(codes.ResourceExhausted, "Quota exceeded for %s", key)
		}
		q.spent[key] = append(q.spent[key], time.Now())
	}
	return nil
}
