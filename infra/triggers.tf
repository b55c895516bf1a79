locals {
  # Only these: an entry for a read would feed the functions their own requests.
  audited_methods = {
    for pair in concat(
      setproduct(["v1", "v1beta1"], [
        "CreateReleaseConfig", "UpdateReleaseConfig", "DeleteReleaseConfig",
        "CreateCompilationResult", "DeleteRepository",
      ]),
      [["v1beta1", "DeleteRepositoryLongRunning"]], # v1 has no such method
    ) : lower(join("-", pair)) => "google.cloud.dataform.${pair[0]}.Dataform.${pair[1]}"
  }

  invocation_filter = "log_id(\"dataform.googleapis.com/workflow_invocation_completion\")"
  audit_filter = join(" AND ", [
    "protoPayload.serviceName=\"dataform.googleapis.com\"",
    "protoPayload.methodName=(${join(" OR ", formatlist("%q", values(local.audited_methods)))})",
    "NOT protoPayload.status.code>0",
    "NOT protoPayload.request.compilationResult.workspace:*", # the editor compiles after every edit
  ])
}

resource "google_logging_project_sink" "events" {
  for_each = local.source_projects

  project                = each.key
  name                   = "${var.name}-${replace(var.project_id, ":", "-")}"
  description            = "Dataform releases and finished invocations, for dflineage."
  destination            = "pubsub.googleapis.com/${google_pubsub_topic.this["events"].id}"
  unique_writer_identity = true
  filter = (
    var.eventarc && each.key == var.project_id
    ? local.invocation_filter
    : "${local.invocation_filter} OR (${local.audit_filter})"
  )
}

resource "google_pubsub_topic_iam_member" "sink" {
  for_each = google_logging_project_sink.events

  project = var.project_id
  topic   = google_pubsub_topic.this["events"].name
  role    = "roles/pubsub.publisher"
  member  = each.value.writer_identity
}

resource "google_eventarc_trigger" "audit" {
  for_each = {
    for pair in setproduct(var.locations, keys(local.audited_methods)) :
    join("/", pair) => { location = pair[0], method = pair[1] } if var.eventarc
  }

  project                 = var.project_id
  location                = each.value.location
  name                    = "${var.name}-${each.value.method}"
  labels                  = var.labels
  service_account         = google_service_account.this["invoker"].email
  event_data_content_type = "application/json"

  dynamic "matching_criteria" {
    for_each = {
      type        = "google.cloud.audit.log.v1.written"
      serviceName = "dataform.googleapis.com"
      methodName  = local.audited_methods[each.value.method]
    }
    content {
      attribute = matching_criteria.key
      value     = matching_criteria.value
    }
  }

  destination {
    cloud_run_service {
      service = google_cloudfunctions2_function.this["dispatch"].name
      region  = var.region
    }
  }

  depends_on = [google_project_iam_member.eventarc]
}

resource "google_project_iam_member" "eventarc" {
  count = var.eventarc ? 1 : 0

  project = var.project_id
  role    = "roles/eventarc.eventReceiver"
  member  = google_service_account.this["invoker"].member
}
