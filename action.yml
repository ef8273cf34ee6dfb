name: tokcert
description: Certify a tokenizer, or check that accepted ADRs are unchanged.
inputs:
  adr-dir:
    description: A folder of ADRs to check. It needs a checkout with fetch-depth 0.
    default: ""
  adr-base:
    description: The commit from which you adopted the ADR check.
    default: ""
  run:
    description: The arguments of `tokcert run`, quoted as in a POSIX shell.
    default: ""
  extras:
    description: Set it to generate if `run` has --model.
    default: ""
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        ADR_DIR: ${{ inputs.adr-dir }}
        ADR_BASE: ${{ inputs.adr-base }}
        RUN: ${{ inputs.run }}
        EXTRAS: ${{ inputs.extras }}
        PUSHED_BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/tools/action.sh"
