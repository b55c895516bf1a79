mock_provider "google" {
  source = "./tests/mocks"
}

mock_provider "time" {}

variables {
  project_id = "acme-ops"
  region     = "europe-west1"
}

run "everything" {
  variables {
    source_projects       = ["acme-ops", "acme-data"]
    metadata_projects     = ["acme-raw"]
    data_lineage_projects = ["acme-marts"]
    locations             = ["europe-west1", "us"]
    audit_compilations    = true
    eventarc              = true
    operators             = ["group:data@example.com"]
    viewers               = ["domain:example.com"]
    deletion_hold         = "72h"
    groups                = { "*/*/*/production" = "prod", "*/*/sandbox/*" = "" }
    blindata = {
      url                 = "https://blindata.example"
      tenant              = "acme"
      user                = "robot"
      api_key_secret      = "projects/acme-keys/secrets/blindata"
      requests_per_second = 20
    }
    openlineage = {
      url            = "https://marquez.example"
      catalog        = "marquez"
      endpoint       = "api/v2/lineage"
      namespace      = "acme"
      api_key_secret = "projects/acme-keys/secrets/marquez/versions/7"
    }
    settings = {
      maxInvocationsPerRepository = 50
      branches                    = { "acme-data/us/warehouse/airflow" = "main" }
      blindata                    = { requestsInFlight = 4 }
      google                      = { bigQueryRequestsPerSecond = 60 }
    }
  }

  override_data {
    target = data.google_storage_bucket_objects.pages[0]
    values = {
      bucket_objects = [
        { name = "environments/acme-data/us/warehouse/prod/lineage.html" }, { name = "groups/prod/lineage.html" },
      ]
    }
  }

  override_data {
    target = data.google_project_iam_policy.source["acme-data"]
    values = {
      policy_data = <<-JSON
        {"auditConfigs": [
          {"service": "allServices", "auditLogConfigs": [{"logType": "ADMIN_READ"}]},
          {"service": "dataform.googleapis.com",
           "auditLogConfigs": [{"logType": "DATA_WRITE",
                                "exemptedMembers": ["serviceAccount:invoker@acme-ops.iam.gserviceaccount.com"]}]}]}
      JSON
    }
  }

  assert {
    condition = (
      keys(google_logging_project_sink.events) == ["acme-data", "acme-ops"] &&
      toset(values(google_project_iam_member.dataform)[*].project) == toset(["acme-data", "acme-ops"]) &&
      keys(google_project_iam_member.bigquery) == ["acme-data", "acme-ops", "acme-raw"]
    )
    error_message = "Each source project needs a sink and both roles, and a metadata project only BigQuery's."
  }
  assert {
    condition = {
      for secret in google_cloudfunctions2_function.this["reconcile"].service_config[0].secret_environment_variables :
      secret.key => "${secret.project_id}/${secret.secret}/${secret.version}"
    } == { BLINDATA_API_KEY = "acme-keys/blindata/latest", OPENLINEAGE_API_KEY = "acme-keys/marquez/7" }
    error_message = "Reconcile must get both keys by reference."
  }
  assert {
    condition = (
      length(google_cloudfunctions2_function.this["dispatch"].service_config[0].secret_environment_variables) == 0 &&
      !can(regex("(?i)blindata|openlineage", jsonencode(google_cloudfunctions2_function.this["dispatch"].service_config[0].environment_variables))) &&
      alltrue([for grant in google_secret_manager_secret_iam_member.reconcile : startswith(grant.member, "serviceAccount:reconcile@")])
    )
    error_message = "Dispatch must know nothing of the sinks."
  }
  assert {
    condition = alltrue([
      for project in ["acme-data", "acme-ops"] :
      google_project_iam_audit_config.dataform[project].audit_log_config[*].log_type == tolist(["DATA_WRITE"])
    ])
    error_message = "DATA_WRITE must be audited where Dataform has no entry, and where the entry is this deployment's."
  }
  assert {
    condition = alltrue([
      for grant in concat(
        values(google_secret_manager_secret_iam_member.reconcile), [google_project_iam_member.builder_source],
      ) : strcontains(time_sleep.grants.triggers.grants, grant.id)
    ])
    error_message = "A new grant for the build or for a key must be waited for."
  }
  assert {
    condition = length(google_eventarc_trigger.audit) == 2 * 11 && alltrue([
      for trigger in google_eventarc_trigger.audit :
      trigger.event_data_content_type == "application/json" && trigger.destination[0].cloud_run_service[0].service == "dflineage-dispatch"
    ])
    error_message = "Each method in each location must reach Dispatch as JSON."
  }
  assert {
    condition = (
      !strcontains(google_logging_project_sink.events["acme-ops"].filter, "methodName") &&
      strcontains(google_logging_project_sink.events["acme-data"].filter, "methodName")
    )
    error_message = "Only the project that Eventarc covers may leave audit entries out of its sink."
  }
  assert {
    condition = (
      keys(google_project_service.data_lineage) == ["acme-marts"] &&
      google_project_iam_member.data_lineage["acme-marts"].role == google_project_iam_custom_role.data_lineage["acme-marts"].name &&
      contains(google_project_iam_custom_role.data_lineage["acme-marts"].permissions, "datalineage.processes.delete") &&
      google_cloudfunctions2_function.this["reconcile"].service_config[0].environment_variables.DFLINEAGE_DATA_LINEAGE == "true"
    )
    error_message = "Asking for Data Lineage must enable the API, grant a role that can withdraw, and turn the sink on."
  }
  assert {
    condition     = local.reconcile_environment.DFLINEAGE_BIGQUERY_REQUESTS_PER_SECOND == "60"
    error_message = "A rate in the settings must win over the module's share of the limit."
  }
  assert {
    condition     = google_pubsub_topic_iam_member.operators["group:data@example.com"].topic == "dflineage-events"
    error_message = "An operator must be able to replay."
  }
  assert {
    condition = google_storage_bucket_iam_member.viewers["domain:example.com"].condition[0].expression == join("", [
      "resource.name.endsWith(\"/lineage.html\") && (",
      "resource.name.startsWith(\"projects/_/buckets/acme-ops-dflineage-state/objects/environments/\") || ",
      "resource.name.startsWith(\"projects/_/buckets/acme-ops-dflineage-state/objects/groups/\"))",
    ])
    error_message = "A viewer must get the pages of environments and groups, and nothing else."
  }
  assert {
    condition = output.pages == {
      for folder in ["environments/acme-data/us/warehouse/prod", "groups/prod"] :
      folder => "https://storage.cloud.google.com/acme-ops-dflineage-state/${folder}/lineage.html"
    }
    error_message = "Each page must have its authenticated URL."
  }
  assert {
    condition     = google_cloudfunctions2_function.this["reconcile"].service_config[0].environment_variables.DFLINEAGE_GROUPS == "*/*/*/production=prod,*/*/sandbox/*="
    error_message = "Reconcile must know the groups."
  }

  assert {
    condition     = google_cloudfunctions2_function.this["reconcile"].service_config[0].environment_variables.DFLINEAGE_DELETION_HOLD == "72h"
    error_message = "Reconcile must get the hold."
  }
  assert {
    condition = (
      google_cloudfunctions2_function.this["reconcile"].service_config[0].environment_variables.OPENLINEAGE_CATALOG == "marquez" &&
      google_cloudfunctions2_function.this["reconcile"].service_config[0].environment_variables.DFLINEAGE_DATA_LINEAGE_PROJECTS == "acme-marts"
    )
    error_message = "Reconcile must know which catalog it writes to, and in which projects it may write Data Lineage."
  }
  assert {
    condition     = contains(google_project_iam_custom_role.data_lineage["acme-marts"].permissions, "datalineage.runs.list")
    error_message = "Carrying runs over to a new process needs to list them."
  }
}
