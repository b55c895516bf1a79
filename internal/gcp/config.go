package gcp

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/dflineage/dflineage/internal/httpclient"
)

// Config says how Google is called.
type Config struct {
	Topics    Topics    `yaml:"topics"`
	Endpoints Endpoints `yaml:"endpoints"`
	// The rates hold for one process, retries included.
	DataformRequestsPerSecond float64 `yaml:"dataformRequestsPerSecond" env:"DFLINEAGE_DATAFORM_REQUESTS_PER_SECOND"`
	BigQueryRequestsPerSecond float64 `yaml:"bigQueryRequestsPerSecond" env:"DFLINEAGE_BIGQUERY_REQUESTS_PER_SECOND"`
	// Dataform's quotas are requests a minute in one project and region. A process stays within them.
	CompilationQuota int `yaml:"compilationQuota" env:"DFLINEAGE_DATAFORM_COMPILATION_QUOTA"`
	InvocationQuota  int `yaml:"invocationQuota" env:"DFLINEAGE_DATAFORM_INVOCATION_QUOTA"`
	// Timeout bounds one attempt at a request.
	Timeout  time.Duration `yaml:"timeout" env:"DFLINEAGE_GOOGLE_TIMEOUT"`
	Attempts int           `yaml:"attempts" env:"DFLINEAGE_GOOGLE_ATTEMPTS"`
	// RetryWait is the first wait between attempts, which then doubles.
	RetryWait time.Duration `yaml:"retryWait" env:"DFLINEAGE_GOOGLE_RETRY_WAIT"`
}

// Topics are a deployment's, each as projects/PROJECT/topics/TOPIC.
type Topics struct {
	Events  string `yaml:"events" env:"DFLINEAGE_EVENTS_TOPIC"`
	Work    string `yaml:"work" env:"DFLINEAGE_WORK_TOPIC"`
	Reports string `yaml:"reports" env:"DFLINEAGE_REPORTS_TOPIC"`
}

// Endpoints replace Google's addresses, for Private Service Connect or an emulator.
// Each is https://HOST[:PORT], or http://LOOPBACK:PORT, which is sent no credentials.
type Endpoints struct {
	Dataform        string `yaml:"dataform" env:"DFLINEAGE_DATAFORM_ENDPOINT"`
	BigQuery        string `yaml:"bigQuery" env:"DFLINEAGE_BIGQUERY_ENDPOINT"`
	PubSub          string `yaml:"pubSub" env:"DFLINEAGE_PUBSUB_ENDPOINT"`
	Storage         string `yaml:"storage" env:"DFLINEAGE_STORAGE_ENDPOINT"`
	ResourceManager string `yaml:"resourceManager" env:"DFLINEAGE_RESOURCE_MANAGER_ENDPOINT"`
}

// DefaultConfig stays within Google's default quotas. Dataform and BigQuery each allow 100 requests a second.
func DefaultConfig() Config {
	return Config{
		DataformRequestsPerSecond: 50,
		BigQueryRequestsPerSecond: 80,
		CompilationQuota:          120,
		InvocationQuota:           60,
		Timeout:                   time.Minute,
		Attempts:                  5,
		RetryWait:                 500 * time.Millisecond,
	}
}

// Validate names each setting that cannot work.
func (c *Config) Validate() error {
	return errors.Join(
		checkTopic("events", c.Topics.Events),
		checkTopic("work", c.Topics.Work),
		checkTopic("reports", c.Topics.Reports),
		checkEndpoint("dataform", c.Endpoints.Dataform),
		checkEndpoint("bigQuery", c.Endpoints.BigQuery),
		checkEndpoint("pubSub", c.Endpoints.PubSub),
		checkEndpoint("storage", c.Endpoints.Storage),
		checkEndpoint("resourceManager", c.Endpoints.ResourceManager),
		checkPositive("dataformRequestsPerSecond", c.DataformRequestsPerSecond),
		checkPositive("bigQueryRequestsPerSecond", c.BigQueryRequestsPerSecond),
		checkPositive("compilationQuota", c.CompilationQuota),
		checkPositive("invocationQuota", c.InvocationQuota),
		checkPositive("timeout", c.Timeout),
		checkPositive("attempts", c.Attempts),
		checkPositive("retryWait", c.RetryWait),
	)
}

func checkPositive[T ~int | ~int64 | ~float64](name string, value T) error {
	if value > 0 {
		return nil
	}
	return fmt.Errorf("%s: %v is not above zero", name, value)
}

var topicName = regexp.MustCompile(`^projects/[^/]+/topics/[^/]+$`)

func checkTopic(name, topic string) error {
	if topic == "" || topicName.MatchString(topic) {
		return nil
	}
	return fmt.Errorf("topics.%s: %q is not projects/PROJECT/topics/TOPIC", name, topic)
}

func checkEndpoint(name, endpoint string) error {
	if endpoint == "" {
		return nil
	}
	u, err := httpclient.ParseURL(endpoint)
	if err != nil {
		return fmt.Errorf("endpoints.%s: %w", name, err)
	}
	if strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return fmt.Errorf("endpoints.%s: must end after the host and port", name)
	}
	return nil
}
