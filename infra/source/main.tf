# The archive that the functions are built from: the module's Go code and what that embeds.
# Nothing else goes in, so no state file, variable file or key in a checkout is ever uploaded.

terraform {
  required_version = ">= 1.9"

  required_providers {
    archive = {
      source  = "hashicorp/archive"
      version = "~> 2.8"
    }
  }
}

variable "name" {
  description = "A name for the archive that no other in the same root module has."
  type        = string
}

locals {
  root = "${path.module}/../.."
  # Every folder with packages to import. Google's build runs `go mod tidy`, which resolves the
  # imports of unused packages too, so leaving some of them out could break it.
  folders = ["blindata", "examples", "handlers", "internal", "lineage"]
  top     = concat(local.folders, ["function.go", "go.mod", "go.sum"])

  files = flatten([for folder in local.folders : [
    for name in fileset("${local.root}/${folder}", "**") : "${folder}/${name}" if !strcontains(name, "node_modules/")
  ]])
  code = [for name in local.files : name if endswith(name, ".go") && !can(regex("_test\\.go$|/testdata/", name))]

  embed_patterns = flatten([for name in local.code : [
    for directive in regexall("(?m)^[ \t]*//go:embed (.+)", file("${local.root}/${name}")) :
    formatlist("%s%s", regex(".*/", name), regexall("\\S+", directive[0]))
  ]])
  # A pattern names files, or folders to take whole.
  embedded = flatten([for pattern in local.embed_patterns : [
    fileset(local.root, pattern), fileset(local.root, "${pattern}/**"),
  ]])
}

# The provider must be told what to leave out instead. Its list of contents takes quadratic
# time, and would copy the source into the state.
locals {
  other_files = [
    for name in setsubtract(local.files, concat(local.code, local.embedded)) :
    replace(name, "/[][{}*?\\\\]/", "?") # an entry is a pattern
  ]

  # The top level cannot be listed, as a plan or state file that appears there would fail the apply.
  # So patterns describe every other name, by where it parts from a wanted one such as go.mod.
  starts = distinct(flatten([for name in local.top : [for i in range(1, length(name)) : substr(name, 0, i)]]))
  next_letters = {
    for start in concat([""], local.starts) :
    start => join("", [for name in local.top : substr(name, length(start), 1) if startswith(name, start)])
  }
  other_top = concat(
    ["[^.${local.next_letters[""]}]*"],                                       # at once; a dot is the root itself
    local.starts,                                                             # it stops short: go
    [for start in local.starts : "${start}[^${local.next_letters[start]}]*"], # it strays: go.work
    formatlist("%s?*", local.top),                                            # it goes on: go.mod.bak
  )
}

data "archive_file" "source" {
  type                        = "zip"
  source_dir                  = local.root
  excludes                    = concat(["**/.?*", "**/node_modules"], local.other_top, local.other_files)
  exclude_symlink_directories = true
  output_path                 = "${path.root}/.terraform/${var.name}.zip"
  output_file_mode            = "0644" # the build needs a writable go.mod
}

output "path" {
  description = "Where the archive is."
  value       = data.archive_file.source.output_path
}

output "sha256" {
  description = "The archive's checksum."
  value       = data.archive_file.source.output_sha256
}
