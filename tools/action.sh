#!/usr/bin/env bash
# The work of action.yml, which sets the variables.
set -euo pipefail

if [ -z "$ADR_DIR$RUN" ]; then
    echo "Give adr-dir, run or both." >&2
    exit 2
fi

if [ -z "${TOKCERT:-}" ]; then
    environment="$RUNNER_TEMP/tokcert"
    "$PYTHON" -m venv "$environment"
    programs="$environment/bin"
    [ -d "$programs" ] || programs="$environment/Scripts"
    "$programs/python" -m pip install --quiet "$GITHUB_ACTION_PATH${EXTRAS:+[$EXTRAS]}"
    TOKCERT="$programs/tokcert"
fi

check_adrs() {
    "$TOKCERT" adr check --dir "$ADR_DIR" ${ADR_BASE:+--base "$ADR_BASE"} "$@"
}

if [ -n "$ADR_DIR" ]; then
    if [ -n "${GITHUB_BASE_REF:-}" ]; then
        check_adrs --target "origin/$GITHUB_BASE_REF"
    elif [ -n "$DEFAULT_BRANCH" ] && [ "$GITHUB_REF_NAME" != "$DEFAULT_BRANCH" ]; then
        check_adrs --target "origin/$DEFAULT_BRANCH"
    else
        check_adrs
        # After a forced push, only the commit that it replaced shows what was accepted.
        if [ -n "${PUSHED_BEFORE//0/}" ] && ! git merge-base --is-ancestor "$PUSHED_BEFORE" HEAD 2>/dev/null; then
            git cat-file -e "$PUSHED_BEFORE" 2>/dev/null || git fetch --quiet origin "$PUSHED_BEFORE"
            check_adrs --target "$PUSHED_BEFORE"
        fi
    fi
fi

if [ -n "$RUN" ]; then
    # Split as a shell would, with nothing expanded or run.
    "$PYTHON" -c '
import os, shlex, subprocess, sys
summary = ["--markdown", os.environ["GITHUB_STEP_SUMMARY"]]
sys.exit(subprocess.call([sys.argv[1], "run", *summary, *shlex.split(os.environ["RUN"])]))
' "$TOKCERT"
fi
