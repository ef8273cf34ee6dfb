# Copy to .github/workflows/tokcert.yml, and change the two marked places.
name: tokcert

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4

      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"

      # Set the repository variable TOKCERT_SOURCE to git+<tokcert's URL>@<commit>.
      # A commit, so that new cases arrive when you choose.
      - name: Install tokcert
        env:
          SOURCE: ${{ vars.TOKCERT_SOURCE }}
        run: python -m pip install "${SOURCE:?Set the repository variable TOKCERT_SOURCE}"

      # 1. Build your tokenizer.
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci

      # 2. After the lone `--`, give the command that starts your adapter.
      - name: Certify
        run: >-
          tokcert run --jobs 2 --known-failures known-failures.toml
          --json tokcert-reports/report.json --junit tokcert-reports/junit.xml
          --markdown tokcert-reports/report.md --html tokcert-reports/report.html
          -- node adapter.mjs

      - name: Show the findings in the job summary
        if: ${{ !cancelled() && hashFiles('tokcert-reports/report.md') != '' }}
        run: cat tokcert-reports/report.md >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: tokcert
          path: tokcert-reports/
