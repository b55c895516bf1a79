output "environment" {
  description = "Variables that point the command line at this deployment, for check, replay and sync."
  value       = { for name, value in local.shared_environment : name => value if value != "" }
}

output "topics" {
  description = "The events, work, reports and dead-letter topics."
  value       = { for name, topic in google_pubsub_topic.this : name => topic.id }
}

output "subscriptions" {
  description = "The dispatch and reconcile push subscriptions, and the reports and dead-letter pull subscriptions."
  value = {
    for name, subscription in merge(google_pubsub_subscription.push, google_pubsub_subscription.pull) :
    name => subscription.id
  }
}

output "service_accounts" {
  description = "The emails of the dispatch, reconcile, invoker and build accounts. Grant single datasets to reconcile."
  value       = { for name, account in google_service_account.this : name => account.email }
}

output "state_bucket" {
  description = "The bucket with each environment's state, lineage.json and lineage.html."
  value       = google_storage_bucket.this["state"].name
}

output "pages" {
  description = "With viewers, the URL of each explorer page that exists, by its folder in the state bucket."
  value = {
    for page in flatten(data.google_storage_bucket_objects.pages[*].bucket_objects) :
    trimsuffix(page.name, "/${local.page_file}") => "${local.bucket_url}/${page.name}"
  }
}

output "page_patterns" {
  description = "The URL that the page of any environment or group has, or will have."
  value = {
    environment = "${local.bucket_url}/environments/PROJECT/LOCATION/REPOSITORY/RELEASE/${local.page_file}"
    group       = "${local.bucket_url}/groups/GROUP/${local.page_file}"
  }
}
