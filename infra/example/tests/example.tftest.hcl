mock_provider "google" {}

mock_provider "time" {}

run "starts_in_a_dry_run" {
  command = plan
  variables {
    project_id = "acme-data"
    region     = "europe-west1"
  }
  assert {
    condition     = startswith(output.mode, "dry run")
    error_message = "A first apply must write nothing."
  }
}
