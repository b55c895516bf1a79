# Viewers open the explorer pages in a browser, signed in to Google.

locals {
  page_file    = "lineage.html"
  page_folders = ["environments", "groups"]
  bucket_url   = "https://storage.cloud.google.com/${google_storage_bucket.this["state"].name}"
}

# Listing is checked against the bucket's own name, so the condition refuses that too.
resource "google_storage_bucket_iam_member" "viewers" {
  for_each = var.viewers

  bucket = google_storage_bucket.this["state"].name
  role   = "roles/storage.objectViewer"
  member = each.key

  condition {
    title = "${var.name}-pages"
    expression = format("resource.name.endsWith(\"/%s\") && (%s)", local.page_file, join(" || ", [
      for folder in local.page_folders :
      "resource.name.startsWith(\"projects/_/buckets/${google_storage_bucket.this["state"].name}/objects/${folder}/\")"
    ]))
  }
}

# Only with viewers, as whoever plans then needs to list the bucket.
data "google_storage_bucket_objects" "pages" {
  count = length(var.viewers) > 0 ? 1 : 0

  bucket     = google_storage_bucket.this["state"].name
  match_glob = "{${join(",", local.page_folders)}}/**/${local.page_file}"
}
