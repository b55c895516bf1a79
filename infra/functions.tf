locals {
  # Below the 600 seconds that Pub/Sub waits for an answer.
  timeout_seconds = 540

  shared_environment = {
    DFLINEAGE_DEPLOYMENT    = var.name
    DFLINEAGE_STATE         = "gs://${google_storage_bucket.this["state"].name}"
    DFLINEAGE_PROJECTS      = join(",", local.source_projects)
    DFLINEAGE_LOCATIONS     = join(",", var.locations)
    DFLINEAGE_EVENTS_TOPIC  = local.topics["events"]
    DFLINEAGE_WORK_TOPIC    = local.topics["work"]
    DFLINEAGE_REPORTS_TOPIC = local.topics["reports"]
  }

  reconcile_environment = {
    BLINDATA_URL                    = try(var.blindata.url, null)
    BLINDATA_TENANT                 = try(var.blindata.tenant, null)
    BLINDATA_USER                   = try(var.blindata.user, null)
    BLINDATA_REQUESTS_PER_SECOND    = try(tostring(var.blindata.requests_per_second), null)
    OPENLINEAGE_URL                 = try(var.openlineage.url, null)
    OPENLINEAGE_CATALOG             = try(var.openlineage.catalog, null)
    OPENLINEAGE_ENDPOINT            = try(var.openlineage.endpoint, null)
    OPENLINEAGE_NAMESPACE           = try(var.openlineage.namespace, null)
    DFLINEAGE_DATA_LINEAGE          = tostring(length(var.data_lineage_projects) > 0)
    DFLINEAGE_DELETION_HOLD         = var.deletion_hold
    DFLINEAGE_DATA_LINEAGE_PROJECTS = join(",", var.data_lineage_projects)
    DFLINEAGE_GROUPS                = join(",", [for pattern, group in var.groups : "${pattern}=${group}"])
    DFLINEAGE_SETTINGS              = jsonencode(var.settings)

    # BigQuery allows an account 100 requests a second, and all instances run as one.
    DFLINEAGE_BIGQUERY_REQUESTS_PER_SECOND = tostring(
      try(var.settings.google.bigQueryRequestsPerSecond, ceil(80 / var.max_instances))
    )
  }

  secrets = merge(
    var.blindata == null ? {} : {
      BLINDATA_API_KEY = regex(local.secret_name, var.blindata.api_key_secret)
    },
    try(var.openlineage.api_key_secret, null) == null ? {} : {
      OPENLINEAGE_API_KEY = regex(local.secret_name, var.openlineage.api_key_secret)
    },
  )

  functions = {
    # Dispatch publishes to no sink, so it gets neither their settings nor their keys.
    dispatch = {
      entry_point   = "Dispatch"
      topic         = "events"
      memory_mib    = 512
      max_instances = 2
      concurrency   = 20
      secrets       = {}
      environment = {
        DFLINEAGE_SETTINGS = jsonencode({
          for key, value in var.settings : key => value if !contains(["blindata", "openLineage", "dataLineage"], key)
        })
      }
    }
    # One environment to an instance, so that the cap bounds both memory and the load on a catalog.
    reconcile = {
      entry_point   = "Reconcile"
      topic         = "work"
      memory_mib    = var.memory_mib
      max_instances = var.max_instances
      concurrency   = 1
      secrets       = local.secrets
      environment   = local.reconcile_environment
    }
  }
}

resource "google_cloudfunctions2_function" "this" {
  for_each = toset(["dispatch", "reconcile"])

  project  = var.project_id
  location = var.region
  name     = "${var.name}-${each.key}"
  labels   = var.labels

  build_config {
    runtime           = var.runtime
    entry_point       = local.functions[each.key].entry_point
    service_account   = google_service_account.this["build"].name
    docker_repository = google_artifact_registry_repository.images.id
    # The tag leaves out Cloud Storage's gRPC transport, which is not used.
    environment_variables = { GOFLAGS = "-tags=disable_grpc_modules" }

    source {
      storage_source {
        bucket = google_storage_bucket_object.source.bucket
        object = google_storage_bucket_object.source.name
      }
    }
  }

  service_config {
    service_account_email            = google_service_account.this[each.key].email
    ingress_settings                 = "ALLOW_INTERNAL_ONLY"
    timeout_seconds                  = local.timeout_seconds
    available_cpu                    = "1"
    available_memory                 = "${local.functions[each.key].memory_mib}Mi"
    max_instance_count               = local.functions[each.key].max_instances
    max_instance_request_concurrency = local.functions[each.key].concurrency
    vpc_connector                    = each.key == "reconcile" ? var.vpc_connector : null

    environment_variables = {
      for name, value in merge(local.shared_environment, local.functions[each.key].environment, {
        DFLINEAGE_DEADLINE = "${local.timeout_seconds}s"
        # Go does not know its container's memory, and would let garbage grow past it.
        GOMEMLIMIT = "${floor(local.functions[each.key].memory_mib * 0.8)}MiB"
      }) : name => value if value != null && value != ""
    }

    dynamic "secret_environment_variables" {
      for_each = local.functions[each.key].secrets
      iterator = secret
      content {
        key        = secret.key
        project_id = secret.value.project
        secret     = secret.value.secret
        version    = coalesce(secret.value.version, "latest")
      }
    }
  }

  depends_on = [time_sleep.grants]
}
