mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

variables {
  project_id = "acme-ops"
  region     = "europe-west1"
}

run "key_in_place_of_its_secret" {
  command = plan
  variables {
    blindata = { url = "https://blindata.example", tenant = "acme", user = "robot", api_key_secret = "s3cr3t" }
  }
  expect_failures = [var.blindata]
}

run "key_among_the_settings" {
  command = plan
  variables {
    settings = { blindata = { apiKey = "s3cr3t" } }
  }
  expect_failures = [var.settings]
}

run "password_in_a_url" {
  command = plan
  variables {
    openlineage = { url = "https://robot:s3cr3t@marquez.example" }
  }
  expect_failures = [var.openlineage]
}

run "public_operator" {
  command = plan
  variables {
    operators = ["allAuthenticatedUsers"]
  }
  expect_failures = [var.operators]
}

run "project_number" {
  command = plan
  variables {
    source_projects = ["123456789012"]
  }
  expect_failures = [var.source_projects]
}

run "eventarc_with_no_location" {
  command = plan
  variables {
    eventarc = true
  }
  expect_failures = [var.eventarc]
}

run "eventarc_for_another_project" {
  command = plan
  variables {
    eventarc        = true
    locations       = ["us"]
    source_projects = ["acme-data"]
  }
  expect_failures = [var.eventarc]
}

run "plain_http" {
  command = plan
  variables {
    openlineage = { url = "http://marquez.example:5000" }
  }
  expect_failures = [var.openlineage]
}

run "audit_settings_of_someone_else" {
  command = plan
  variables {
    audit_compilations = true
  }
  override_resource {
    target          = google_service_account.this["invoker"]
    override_during = plan
    values = {
      name   = "projects/acme-ops/serviceAccounts/invoker@acme-ops.iam.gserviceaccount.com"
      member = "serviceAccount:invoker@acme-ops.iam.gserviceaccount.com"
    }
  }
  override_data {
    target = data.google_project_iam_policy.source["acme-ops"]
    values = {
      policy_data = <<-JSON
        {"auditConfigs": [{"service": "dataform.googleapis.com", "auditLogConfigs": [{"logType": "DATA_WRITE"}]}]}
      JSON
    }
  }
  expect_failures = [google_project_iam_audit_config.dataform]
}

run "public_viewer" {
  command = plan
  variables {
    viewers = ["allUsers"]
  }
  expect_failures = [var.viewers]
}

run "hold_in_days" {
  command = plan
  variables {
    deletion_hold = "3d"
  }
  expect_failures = [var.deletion_hold]
}

run "silence_longer_than_monitoring_looks_back" {
  command = plan
  variables {
    silence_minutes = 2880
  }
  expect_failures = [var.silence_minutes]
}

run "unknown_catalog" {
  command = plan
  variables {
    openlineage = { url = "https://catalog.example", catalog = "data-hub" }
  }
  expect_failures = [var.openlineage]
}
