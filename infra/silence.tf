# A paused job, a broken subscription or a Dispatch that cannot start all fail no run,
# so the ticks that Dispatch completes are counted, and their absence alerts.

locals {
  # Three ticks and half an hour at least, or a day and half an hour. Other schedules get no alert unless asked.
  silence_minutes = var.silence_minutes != null ? var.silence_minutes : try(
    max(30, 3 * coalesce(regex("^\\*(?:/(\\d+))? \\* \\* \\* \\*$", var.schedule)[0], 1)),
    can(regex("^\\S+ \\* \\* \\* \\*$", var.schedule)) ? 180 :
    can(regex("^\\S+ \\S+ \\* \\* \\*$", var.schedule)) ? 1470 : 0,
  )
}

resource "google_logging_metric" "ticks" {
  project     = var.project_id
  name        = "${replace(var.name, "-", "_")}_ticks"
  description = "Ticks that dflineage has turned into work."
  filter = join(" AND ", [
    "resource.type=\"cloud_run_revision\"",
    "resource.labels.service_name=\"${google_cloudfunctions2_function.this["dispatch"].name}\"",
    "jsonPayload.message=\"tick dispatched\"",
  ])
}

resource "google_monitoring_alert_policy" "silence" {
  count = local.silence_minutes > 0 ? 1 : 0

  project               = var.project_id
  display_name          = "${var.name}: silence"
  combiner              = "OR"
  severity              = "ERROR"
  notification_channels = var.notification_channels
  user_labels           = var.labels

  conditions {
    display_name = "No tick was dispatched in ${local.silence_minutes} minutes"

    # A metric-absence condition would miss a deployment that has never worked, as it needs a first point.
    condition_prometheus_query_language {
      query = format(
        "(sum(increase(%s{monitored_resource=\"cloud_run_revision\"}[%dm])) or vector(0)) == 0",
        "logging_googleapis_com:user_${google_logging_metric.ticks.name}", local.silence_minutes,
      )
      duration                  = "900s" # time for a new deployment's first tick
      evaluation_interval       = "300s"
      disable_metric_validation = true # a new metric takes minutes to become known
    }
  }

  documentation {
    content = "Scheduled releases are not being found. See \"Nothing happens\" in dflineage's docs/runbook.md."
  }
}
