- id: adr-check
  name: accepted ADRs are unchanged
  entry: tokcert adr check
  language: python
  pass_filenames: false
  # Otherwise a commit that only deletes an ADR would not run it.
  always_run: true
- id: certify
  name: the tokenizer conforms
  entry: tokcert run
  language: python
  # For --model. pre-commit installs this in its own clone of the repository.
  additional_dependencies: [".[generate]"]
  pass_filenames: false
  always_run: true
  stages: [pre-push, manual]
