mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

variables {
  project_id = "acme-ops"
  region     = "europe-west1"
}

run "delivery" {
  assert {
    condition = alltrue([for name, topic in { dispatch = "events", reconcile = "work" } : alltrue([
      google_pubsub_subscription.push[name].topic == "projects/acme-ops/topics/dflineage-${topic}",
      google_pubsub_subscription.push[name].push_config[0].push_endpoint == "https://${name}.example/projects/acme-ops/topics/dflineage-${topic}",
      google_pubsub_subscription.push[name].push_config[0].oidc_token[0].audience == "https://${name}.example",
      lower(google_cloudfunctions2_function.this[name].build_config[0].entry_point) == name,
    ])])
    error_message = "Events must reach Dispatch and work Reconcile, with a token for the service and the topic in the path."
  }
  assert {
    condition = alltrue([for name, push in google_pubsub_subscription.push : alltrue([
      push.ack_deadline_seconds > google_cloudfunctions2_function.this[name].service_config[0].timeout_seconds,
      "${google_cloudfunctions2_function.this[name].service_config[0].timeout_seconds}s" == google_cloudfunctions2_function.this[name].service_config[0].environment_variables.DFLINEAGE_DEADLINE,
    ])])
    error_message = "A function must know its timeout, and Pub/Sub must wait for longer."
  }
  assert {
    condition = alltrue([
      for subscription in merge(google_pubsub_subscription.push, google_pubsub_subscription.pull) :
      subscription.expiration_policy[0].ttl == ""
    ])
    error_message = "No subscription may expire."
  }
  assert {
    condition = alltrue([for name, push in google_pubsub_subscription.push : alltrue([
      push.retain_acked_messages,
      length(push.retry_policy) == 1,
      push.dead_letter_policy[0].dead_letter_topic == google_pubsub_subscription.pull["dead-letter"].topic,
      google_pubsub_subscription_iam_member.dead_letters[name].subscription == push.name,
      google_pubsub_subscription_iam_member.dead_letters[name].member == google_pubsub_topic_iam_member.dead_letters.member,
      endswith(google_pubsub_topic_iam_member.dead_letters.member, "service-123456789012@gcp-sa-pubsub.iam.gserviceaccount.com"),
    ])])
    error_message = "A failed push must back off, and end in a subscription that Pub/Sub's agent may move it to."
  }
  assert {
    condition = (
      google_cloud_scheduler_job.tick.schedule == "*/5 * * * *" &&
      base64decode(google_cloud_scheduler_job.tick.pubsub_target[0].data) == "{\"tick\":{}}" &&
      google_cloud_scheduler_job.tick.pubsub_target[0].topic_name == google_pubsub_subscription.push["dispatch"].topic
    )
    error_message = "Dispatch must get a tick every five minutes."
  }
  assert {
    condition = (
      strcontains(google_monitoring_alert_policy.dead_letters.conditions[0].condition_threshold[0].filter, "\"dflineage-dead-letter\"") &&
      strcontains(google_monitoring_alert_policy.failed_reports.conditions[0].condition_matched_log[0].filter, "(\"dflineage-dispatch\" OR \"dflineage-reconcile\")")
    )
    error_message = "The alerts must watch the dead letters and both functions."
  }
  assert {
    condition = strcontains(
      google_monitoring_alert_policy.failed_reports.conditions[0].condition_matched_log[0].filter,
      "jsonPayload.skip_reason:* AND severity>=WARNING",
    )
    error_message = "Data Lineage's warnings must alert, as it fails no run."
  }
}

run "least_privilege" {
  assert {
    condition = alltrue([for name, function in google_cloudfunctions2_function.this : alltrue([
      function.service_config[0].ingress_settings == "ALLOW_INTERNAL_ONLY",
      startswith(function.service_config[0].service_account_email, "${name}@"),
      strcontains(function.build_config[0].service_account, "/build@"),
      google_cloud_run_v2_service_iam_member.invoker[name].member == "serviceAccount:${google_pubsub_subscription.push[name].push_config[0].oidc_token[0].service_account_email}",
    ])])
    error_message = "Each function must be private, run as its own account, and be called only by its subscription."
  }
  assert {
    condition = alltrue([
      for bucket in google_storage_bucket.this : bucket.public_access_prevention == "enforced" && bucket.uniform_bucket_level_access
    ]) && !google_storage_bucket.this["state"].force_destroy
    error_message = "No bucket may be public, and a destroy must not take the state by default."
  }
  assert {
    condition = toset([
      for grant in concat(
        values(google_project_iam_member.dataform), values(google_project_iam_member.bigquery),
        values(google_pubsub_topic_iam_member.functions), values(google_storage_bucket_iam_member.state),
      ) : grant.role if startswith(grant.member, "serviceAccount:dispatch@")
    ]) == toset(["roles/dataform.viewer", "roles/pubsub.publisher", "roles/storage.objectViewer"])
    error_message = "Dispatch may only read Dataform and the state, and publish."
  }
  assert {
    condition     = !strcontains(google_project_iam_member.builder_source.condition[0].expression, "-state")
    error_message = "The builder must not read the state."
  }
  assert {
    condition = (
      google_cloudfunctions2_function.this["reconcile"].service_config[0].max_instance_count *
      google_cloudfunctions2_function.this["reconcile"].service_config[0].max_instance_request_concurrency == 3
    )
    error_message = "At most three runs may call a catalog at once."
  }
  assert {
    condition     = local.reconcile_environment.DFLINEAGE_BIGQUERY_REQUESTS_PER_SECOND * var.max_instances < 100
    error_message = "All instances together must stay within BigQuery's limit for one account."
  }
}

run "nothing_billed_unasked" {
  assert {
    condition = alltrue([
      length(google_project_service.data_lineage) + length(google_project_iam_member.data_lineage) == 0,
      length(google_project_iam_audit_config.dataform) + length(google_eventarc_trigger.audit) == 0,
      !contains(keys(google_project_service.host), "datalineage"),
      google_cloudfunctions2_function.this["reconcile"].service_config[0].environment_variables.DFLINEAGE_DATA_LINEAGE == "false",
    ])
    error_message = "Data Lineage, audit logs and Eventarc must be off by default."
  }
}

run "alerts" {
  assert {
    condition = alltrue([
      google_logging_metric.ticks.filter == "resource.type=\"cloud_run_revision\" AND resource.labels.service_name=\"dflineage-dispatch\" AND jsonPayload.message=\"tick dispatched\"",
      google_monitoring_alert_policy.silence[0].conditions[0].condition_prometheus_query_language[0].query == "(sum(increase(logging_googleapis_com:user_dflineage_ticks{monitored_resource=\"cloud_run_revision\"}[30m])) or vector(0)) == 0",
    ])
    error_message = "Half an hour with no tick must alert, also if there has never been one."
  }
  assert {
    condition = endswith(
      google_monitoring_alert_policy.held_deletions.conditions[0].condition_matched_log[0].filter,
      "\"dflineage-reconcile\" AND jsonPayload.deletionsHeld=true",
    )
    error_message = "Held deletions must alert."
  }
}

run "no_viewers" {
  assert {
    condition     = length(google_storage_bucket_iam_member.viewers) + length(data.google_storage_bucket_objects.pages) == 0
    error_message = "By default nobody may open a page, and a plan must not need to list the bucket."
  }
  assert {
    condition     = output.page_patterns.group == "https://storage.cloud.google.com/acme-ops-dflineage-state/groups/GROUP/lineage.html"
    error_message = "The address of a page must be known before it exists."
  }
}

run "log_sink" {
  assert {
    condition = toset(flatten(regexall("dataform\\.(v1\\w*\\.Dataform\\.\\w+)", google_logging_project_sink.events["acme-ops"].filter))) == toset(flatten([["v1beta1.Dataform.DeleteRepositoryLongRunning"], [
      for method in ["CreateCompilationResult", "CreateReleaseConfig", "UpdateReleaseConfig", "DeleteReleaseConfig", "DeleteRepository"] :
      ["v1.Dataform.${method}", "v1beta1.Dataform.${method}"]
    ]]))
    error_message = "The sink must take both versions of each write, and no read."
  }
  assert {
    condition = (
      strcontains(google_logging_project_sink.events["acme-ops"].filter, "workflow_invocation_completion") &&
      google_logging_project_sink.events["acme-ops"].destination == "pubsub.googleapis.com/${google_pubsub_subscription.push["dispatch"].topic}" &&
      google_pubsub_topic_iam_member.sink["acme-ops"].member == google_logging_project_sink.events["acme-ops"].writer_identity
    )
    error_message = "Finished invocations must reach the events topic."
  }
}
