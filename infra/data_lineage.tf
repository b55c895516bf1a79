resource "google_project_service" "data_lineage" {
  for_each = var.data_lineage_projects

  project            = each.key
  service            = "datalineage.googleapis.com"
  disable_on_destroy = false
}

# roles/datalineage.producer cannot withdraw a stale link, and the roles that can do much more.
resource "google_project_iam_custom_role" "data_lineage" {
  for_each = google_project_service.data_lineage

  project = each.value.project
  role_id = replace("${var.name}_${var.project_id}_lineage", "/[^a-z0-9_]/", "_")
  title   = "${var.name} lineage publisher"
  permissions = formatlist("datalineage.%s", [
    "events.create",
    "processes.create", "processes.delete", "processes.list", "processes.update",
    "runs.create", "runs.list", "runs.update",
  ])
}

resource "google_project_iam_member" "data_lineage" {
  for_each = google_project_iam_custom_role.data_lineage

  project = each.key
  role    = each.value.name
  member  = google_service_account.this["reconcile"].member
}
