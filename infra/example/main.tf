# dflineage in the project that holds the Dataform repositories. It starts in a dry run,
# which only reports. With dry_run = false it keeps snapshots and pages, and publishes to
# Blindata if it is given an instance.

terraform {
  required_version = ">= 1.9"

  required_providers {
    google = {
      source  = "hashicorp/google"
      version = "~> 7.0"
    }
  }
}

provider "google" {
  project = var.project_id
}

variable "project_id" {
  description = "The project that holds the Dataform repositories."
  type        = string
}

variable "region" {
  description = "The region of the repositories, where the functions run too."
  type        = string
}

variable "blindata" {
  description = "The Blindata instance, with the name of the secret that holds its API key."
  type        = object({ url = string, tenant = string, user = string, api_key_secret = string })
  default     = null
}

variable "dry_run" {
  description = "Only report what would be written. Turn it off once the reports look right."
  type        = bool
  default     = true
}

variable "viewers" {
  description = "Who may open the explorer pages, such as group:analysts@example.com."
  type        = set(string)
  default     = []
}

module "dflineage" {
  source = "./.."

  project_id = var.project_id
  region     = var.region
  locations  = [var.region]
  blindata   = var.blindata
  viewers    = var.viewers
  settings   = { dryRun = var.dry_run }
}

output "environment" {
  description = "Variables that point the command line at this deployment."
  value       = module.dflineage.environment
}

output "pages" {
  description = "The URLs of the explorer pages, for viewers."
  value       = module.dflineage.pages
}

output "mode" {
  description = "Whether anything is written."
  value       = var.dry_run ? "dry run: read the reports, then apply with -var dry_run=false" : "publishing"
}
