name: dflineage diff
description: Says what a pull request to a Dataform project changes, reaches and breaks.

inputs:
  folder:
    description: The Dataform project, within the checkout.
    default: .
  base:
    description: The git ref to compare with. By default it is the pull request's base.
    default: ""
  fail-on:
    description: The level from which the job fails. One of change, affected, refresh, warning, breaking and never.
    default: breaking
  arguments:
    description: More arguments for dflineage diff, one on each line, such as --include-sql.
    default: ""
  comment:
    description: Whether to keep one comment on the pull request up to date.
    default: "true"
  token:
    description: The token that comments. The project's JavaScript runs in a step that is not given it.
    default: ${{ github.token }}

outputs:
  level:
    description: The verdict. One of none, change, affected, refresh, warning and breaking.
    value: ${{ steps.compare.outputs.level }}
  report:
    description: The path of the report as JSON.
    value: ${{ steps.compare.outputs.report }}

runs:
  using: composite
  steps:
    # The command is built from the same commit as this action, so the two always agree.
    - id: version
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run" version'
    - id: cache
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/dflineage/bin
        key: dflineage-${{ runner.os }}-${{ runner.arch }}-${{ steps.version.outputs.sources }}
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/setup-go@v5
      with:
        go-version: ${{ steps.version.outputs.go }}
        cache: false
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/run" build'

    - id: compare
      shell: bash
      env:
        FOLDER: ${{ inputs.folder }}
        BASE: ${{ inputs.base }}
        PULL_REQUEST_BASE: ${{ github.event.pull_request.base.sha }}
        FAIL_ON: ${{ inputs.fail-on }}
        ARGUMENTS: ${{ inputs.arguments }}
      run: '"$GITHUB_ACTION_PATH/run" compare'
    - if: inputs.comment == 'true' && github.event.pull_request.number
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        FOLDER: ${{ inputs.folder }}
        LEVEL: ${{ steps.compare.outputs.level }}
      run: '"$GITHUB_ACTION_PATH/run" comment'
    - if: steps.compare.outputs.failed == 'true'
      shell: bash
      run: exit 1
