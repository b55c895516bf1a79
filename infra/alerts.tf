locals {
  function_names = values(google_cloudfunctions2_function.this)[*].name
}

resource "google_monitoring_alert_policy" "dead_letters" {
  project               = var.project_id
  display_name          = "${var.name}: dead letters"
  combiner              = "OR"
  severity              = "ERROR"
  notification_channels = var.notification_channels
  user_labels           = var.labels

  conditions {
    display_name = "A message used up its deliveries"

    condition_threshold {
      filter = join(" AND ", [
        "resource.type = \"pubsub_subscription\"",
        "resource.labels.subscription_id = \"${google_pubsub_subscription.pull["dead-letter"].name}\"",
        "metric.type = \"pubsub.googleapis.com/subscription/num_undelivered_messages\"",
      ])
      comparison      = "COMPARISON_GT"
      threshold_value = 0
      duration        = "0s"

      aggregations {
        alignment_period   = "300s"
        per_series_aligner = "ALIGN_MAX"
      }
    }
  }

  documentation {
    content = "Fix the cause, replay, and empty the subscription. See \"Dead letters\" in dflineage's docs/runbook.md."
  }
}

# Each report is also a log entry. The backlog of a filtered subscription would not do, as
# it can count the messages that the filter drops. Data Lineage fails no run, and warns instead.
resource "google_monitoring_alert_policy" "failed_reports" {
  project               = var.project_id
  display_name          = "${var.name}: failed reports"
  combiner              = "OR"
  severity              = "WARNING"
  notification_channels = var.notification_channels
  user_labels           = var.labels

  conditions {
    display_name = "A run failed, or Data Lineage was not written"

    condition_matched_log {
      filter = join(" AND ", [
        "resource.type=\"cloud_run_revision\"",
        "resource.labels.service_name=(${join(" OR ", formatlist("%q", local.function_names))})",
        "(jsonPayload.outcome=\"failed\" OR (jsonPayload.skip_reason:* AND severity>=WARNING))",
      ])
      label_extractors = { environment = "EXTRACT(jsonPayload.environment)" }
    }
  }

  alert_strategy {
    auto_close = "7200s"

    notification_rate_limit {
      period = "3600s"
    }
  }

  documentation {
    content = "The entry's error says what failed. See \"A run failed\" in dflineage's docs/runbook.md."
  }
}

# Every run logs the hold while it lasts, so this repeats until the deletions go out or are no longer wanted.
resource "google_monitoring_alert_policy" "held_deletions" {
  project               = var.project_id
  display_name          = "${var.name}: held deletions"
  combiner              = "OR"
  severity              = "WARNING"
  notification_channels = var.notification_channels
  user_labels           = var.labels

  conditions {
    display_name = "Most of an environment is about to be deleted from the catalogs"

    condition_matched_log {
      filter = join(" AND ", [
        "resource.type=\"cloud_run_revision\"",
        "resource.labels.service_name=\"${google_cloudfunctions2_function.this["reconcile"].name}\"",
        "jsonPayload.deletionsHeld=true",
      ])
      label_extractors = { environment = "EXTRACT(jsonPayload.environment)" }
    }
  }

  alert_strategy {
    auto_close = "7200s"

    notification_rate_limit {
      period = "21600s"
    }
  }

  documentation {
    content = <<-TEXT
      If the release was a mistake, release a correct one before the hold ends. If it was meant, wait, or run
      `dflineage replay ENVIRONMENT --allow-mass-deletion`. See "Deletions are held" in dflineage's docs/runbook.md.
    TEXT
  }
}
