locals {
  # Cloud Scheduler is in fewer regions than Dataform. This is its list as of October 2026.
  scheduler_regions = [
    "asia-east1", "asia-east2", "asia-northeast1", "asia-northeast2", "asia-northeast3", "asia-south1", "asia-south2",
    "asia-southeast1", "asia-southeast2", "asia-southeast3", "australia-southeast1", "europe-central2",
    "europe-west1", "europe-west2", "europe-west3", "europe-west4", "europe-west6", "europe-west8", "europe-west9",
    "europe-west12", "me-central1", "me-central2", "me-west1", "northamerica-northeast1", "northamerica-northeast2",
    "southamerica-east1", "us-central1", "us-east1", "us-east4", "us-south1", "us-west1", "us-west2", "us-west3",
    "us-west4",
  ]
  # A tick holds no data and a topic is global, so any region will do. One nearby is the
  # likeliest to be allowed by an organization's policy on locations.
  nearby_scheduler_regions = {
    asia         = "asia-southeast1"
    australia    = "australia-southeast1"
    me           = "me-central1"
    northamerica = "northamerica-northeast1"
    southamerica = "southamerica-east1"
    us           = "us-central1"
  }
  scheduler_region = coalesce(var.scheduler_region, (
    contains(local.scheduler_regions, var.region)
    ? var.region
    : lookup(local.nearby_scheduler_regions, split("-", var.region)[0], "europe-west1")
  ))
}

resource "google_cloud_scheduler_job" "tick" {
  project   = var.project_id
  region    = local.scheduler_region
  name      = "${var.name}-tick"
  schedule  = var.schedule
  time_zone = "Etc/UTC"

  pubsub_target {
    topic_name = google_pubsub_topic.this["events"].id
    data       = base64encode(jsonencode({ tick = {} }))
  }

  depends_on = [google_pubsub_subscription.push]
}
