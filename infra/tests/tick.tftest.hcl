mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

variables {
  project_id = "acme-ops"
  region     = "europe-west1"
}

run "paris_every_minute" {
  command = plan
  variables {
    region   = "europe-west9"
    schedule = "* * * * *"
  }
  assert {
    condition     = google_cloud_scheduler_job.tick.region == "europe-west9"
    error_message = "The tick must be in europe-west9."
  }
  assert {
    condition     = strcontains(google_monitoring_alert_policy.silence[0].conditions[0].condition_prometheus_query_language[0].query, "[30m]")
    error_message = "Silence must alert after 30 minutes."
  }
}

run "finland_every_twenty_minutes" {
  command = plan
  variables {
    region   = "europe-north1"
    schedule = "*/20 * * * *"
  }
  assert {
    condition     = google_cloud_scheduler_job.tick.region == "europe-west1"
    error_message = "The tick must be in europe-west1."
  }
  assert {
    condition     = strcontains(google_monitoring_alert_policy.silence[0].conditions[0].condition_prometheus_query_language[0].query, "[60m]")
    error_message = "Silence must alert after 60 minutes."
  }
}

run "columbus_hourly" {
  command = plan
  variables {
    region   = "us-east5"
    schedule = "7 * * * *"
  }
  assert {
    condition     = google_cloud_scheduler_job.tick.region == "us-central1"
    error_message = "The tick must be in us-central1."
  }
  assert {
    condition     = strcontains(google_monitoring_alert_policy.silence[0].conditions[0].condition_prometheus_query_language[0].query, "[180m]")
    error_message = "Silence must alert after 180 minutes."
  }
}

run "santiago_twice_a_day" {
  command = plan
  variables {
    region   = "southamerica-west1"
    schedule = "0 6,18 * * *"
  }
  assert {
    condition     = google_cloud_scheduler_job.tick.region == "southamerica-east1"
    error_message = "The tick must be in southamerica-east1."
  }
  assert {
    condition     = strcontains(google_monitoring_alert_policy.silence[0].conditions[0].condition_prometheus_query_language[0].query, "[1470m]")
    error_message = "Silence must alert after 1470 minutes."
  }
}

run "johannesburg_on_weekdays" {
  command = plan
  variables {
    region   = "africa-south1"
    schedule = "*/5 * * * 1-5"
  }
  assert {
    condition     = google_cloud_scheduler_job.tick.region == "europe-west1"
    error_message = "The tick must be in europe-west1."
  }
  assert {
    condition     = length(google_monitoring_alert_policy.silence) == 0
    error_message = "There must be no alert for silence."
  }
}

run "chosen" {
  command = plan
  variables {
    scheduler_region = "europe-west4"
    silence_minutes  = 45
  }
  assert {
    condition     = google_cloud_scheduler_job.tick.region == "europe-west4"
    error_message = "The tick must be in europe-west4."
  }
  assert {
    condition     = strcontains(google_monitoring_alert_policy.silence[0].conditions[0].condition_prometheus_query_language[0].query, "[45m]")
    error_message = "Silence must alert after 45 minutes."
  }
}

run "no_alert" {
  command = plan
  variables {
    silence_minutes = 0
  }
  assert {
    condition     = google_cloud_scheduler_job.tick.region == "europe-west1"
    error_message = "The tick must be in europe-west1."
  }
  assert {
    condition     = length(google_monitoring_alert_policy.silence) == 0
    error_message = "There must be no alert for silence."
  }
}
