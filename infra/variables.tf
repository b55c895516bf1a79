variable "project_id" {
  description = "The project that runs the functions."
  type        = string
}

variable "region" {
  description = "The region of the functions and their buckets."
  type        = string
}

variable "name" {
  description = "The start of every resource's name, and the deployment id that stamps what is published."
  type        = string
  default     = "dflineage"

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{0,18}[a-z0-9]$", var.name))
    error_message = "The name is 2 to 20 lower-case letters, digits and hyphens, and starts with a letter."
  }
}

variable "labels" {
  description = "Labels for every resource that takes them."
  type        = map(string)
  default     = {}
}

# What to read

variable "source_projects" {
  description = "The ids of the projects that hold Dataform repositories. Empty means project_id."
  type        = set(string)
  default     = []

  validation {
    condition     = alltrue([for id in var.source_projects : can(regex("^[a-z][a-z0-9.:-]+$", id))])
    error_message = "Give project ids such as acme-data, not numbers or resource names."
  }
}

variable "locations" {
  description = "The locations of the repositories. Empty means all, at one request for each on every tick."
  type        = set(string)
  default     = []
}

variable "metadata_projects" {
  description = "Projects whose BigQuery schemas may be read, besides the source projects."
  type        = set(string)
  default     = []
}

# Triggers

variable "schedule" {
  description = "The tick, in cron syntax. It finds scheduled releases, which send no event, and whatever was missed."
  type        = string
  default     = "*/5 * * * *"
}

variable "scheduler_region" {
  description = "The region of the tick. Null means region, or one nearby if that has no Cloud Scheduler."
  type        = string
  default     = null
}

variable "audit_compilations" {
  description = "Turn on Dataform's DATA_WRITE audit log, so that each new compilation result is an event."
  type        = bool
  default     = false
}

variable "eventarc" {
  description = "Take the audit events of project_id from Eventarc instead of the log sink. Needs locations."
  type        = bool
  default     = false

  validation {
    condition     = !var.eventarc || length(var.locations) > 0
    error_message = "An Eventarc trigger listens in one location, so set locations."
  }
  validation {
    condition     = !var.eventarc || length(var.source_projects) == 0 || contains(var.source_projects, var.project_id)
    error_message = "Eventarc sees only the events of project_id, which is not among source_projects."
  }
}

# Where to publish

variable "blindata" {
  description = "The Blindata instance. api_key_secret is projects/PROJECT/secrets/SECRET, with or without /versions/N."
  type = object({
    url                 = string
    tenant              = string
    user                = string
    api_key_secret      = string
    requests_per_second = optional(number)
  })
  default = null

  validation {
    condition     = var.blindata == null || can(regex(local.secret_name, var.blindata.api_key_secret))
    error_message = "Give the name of a secret in api_key_secret, projects/PROJECT/secrets/SECRET, and never the key."
  }
  validation {
    condition     = var.blindata == null || can(regex("^https://[^@]+$", var.blindata.url))
    error_message = "The url starts with https:// and holds no credentials."
  }
}

variable "openlineage" {
  description = "An OpenLineage HTTP endpoint, and which catalog is behind it. api_key_secret is as for blindata."
  type = object({
    url            = string
    catalog        = optional(string)
    endpoint       = optional(string)
    namespace      = optional(string)
    api_key_secret = optional(string)
  })
  default = null

  validation {
    condition = (
      try(var.openlineage.api_key_secret, null) == null || can(regex(local.secret_name, var.openlineage.api_key_secret))
    )
    error_message = "Give the name of a secret in api_key_secret, projects/PROJECT/secrets/SECRET, and never the key."
  }
  validation {
    condition     = var.openlineage == null || can(regex("^https://[^@]+$", var.openlineage.url))
    error_message = "The url starts with https:// and holds no credentials."
  }
  validation {
    condition     = contains(["marquez", "datahub", "openmetadata"], try(coalesce(var.openlineage.catalog), "marquez"))
    error_message = "The catalog is marquez, datahub or openmetadata. Leave it out for any other."
  }
}

variable "data_lineage_projects" {
  description = <<-TEXT
    Publish to Google's Data Lineage API in these projects, which hold the output tables.
    Enabling the API there also starts Google's own, billed, lineage.
  TEXT
  type        = set(string)
  default     = []
}

variable "deletion_hold" {
  description = "How long the deletion of most of an environment waits, such as 72h. Null means 24h, and 0s no wait."
  type        = string
  default     = null

  validation {
    condition     = var.deletion_hold == null || can(regex("^(\\d+(\\.\\d+)?[hms])+$", var.deletion_hold))
    error_message = "The hold is in hours, minutes or seconds, such as 72h or 1h30m."
  }
}

variable "groups" {
  description = <<-TEXT
    The group whose page joins the environments that match each PROJECT/LOCATION/REPOSITORY/RELEASE, with * for any text.
    An empty name is no group. Any other environment is in the group that has its release's name.
  TEXT
  type        = map(string)
  default     = {}

  validation {
    condition = alltrue([
      for pattern, group in var.groups :
      can(regex("^[^/,=]+(/[^/,=]+){3}$", pattern)) && can(regex("^([\\w-][\\w.:-]{0,199})?$", group))
    ])
    error_message = "A key is a pattern such as */*/*/production, and a value is a name of letters, digits and _-.: or empty."
  }
}

variable "settings" {
  description = "Any other setting, as in the YAML settings file. A variable of this module wins over it."
  type        = any
  default     = {}

  validation {
    condition     = can(keys(var.settings))
    error_message = "The settings are an object, such as { dryRun = true }."
  }
  validation {
    condition     = !can(regex("(?i)\"(api_?key|token|password)\":", jsonencode(var.settings)))
    error_message = "The settings are plain text. Put keys in Secret Manager, and name them in api_key_secret."
  }
}

# Capacity

variable "max_instances" {
  description = "How many environments are reconciled at once. Each instance has its own rate limits."
  type        = number
  default     = 3

  validation {
    condition     = var.max_instances >= 1 && floor(var.max_instances) == var.max_instances
    error_message = "The cap is a whole number from 1."
  }
}

variable "memory_mib" {
  description = "The memory of each Reconcile instance."
  type        = number
  default     = 1024

  validation {
    condition     = var.memory_mib >= 512 && var.memory_mib <= 4096 && floor(var.memory_mib) == var.memory_mib
    error_message = "One CPU takes 512 to 4096 MiB."
  }
}

variable "max_delivery_attempts" {
  description = "Deliveries of a message before it becomes a dead letter. Finding every instance busy counts as one."
  type        = number
  default     = 50

  validation {
    condition     = var.max_delivery_attempts >= 5 && var.max_delivery_attempts <= 100
    error_message = "Pub/Sub allows 5 to 100 attempts."
  }
}

variable "runtime" {
  description = "The Go runtime of Cloud Run functions. The default is the version in go.mod, which the tests run on."
  type        = string
  default     = "go126"
}

variable "vpc_connector" {
  description = "A Serverless VPC Access connector, for a catalog at a private address."
  type        = string
  default     = null
}

# Operations

variable "notification_channels" {
  description = "Cloud Monitoring channels for the alerts. With none, incidents only show in the console."
  type        = list(string)
  default     = []
}

variable "silence_minutes" {
  description = "Alert when no tick was dispatched for this long. Null follows the schedule, and 0 is no alert."
  type        = number
  default     = null

  validation {
    condition = coalesce(var.silence_minutes, 0) == 0 ? true : (
      var.silence_minutes >= 10 && var.silence_minutes <= 1470 && floor(var.silence_minutes) == var.silence_minutes
    )
    error_message = "The time is 0, or a whole number of minutes from 10 to 1470."
  }
}

variable "viewers" {
  description = "Principals, such as group:analysts@example.com, who may open the explorer pages and read nothing else."
  type        = set(string)
  default     = []

  validation {
    condition = alltrue([
      for member in var.viewers : can(regex("^(user|group|domain|serviceAccount|principal|principalSet):", member))
    ])
    error_message = "A viewer starts with user:, group:, domain: or serviceAccount:, and is never the public."
  }
}

variable "operators" {
  description = "Principals, such as group:data@example.com, who may replay and read reports, dead letters and state."
  type        = set(string)
  default     = []

  validation {
    condition = alltrue([
      for member in var.operators : can(regex("^(user|group|serviceAccount|principal|principalSet):", member))
    ])
    error_message = "An operator is a user, group or service account, and never the public or a whole domain."
  }
}

variable "force_destroy" {
  description = "Let terraform destroy delete the state bucket with its snapshots."
  type        = bool
  default     = false
}
