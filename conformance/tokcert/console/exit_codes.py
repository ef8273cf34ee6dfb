"""How a command ends. docs/certify.md says what each means."""

PASSED = 0
FAILED = 1
BAD_INPUT = 2
TOO_LITTLE = 3
OUR_BUG = 70
INTERRUPTED = 130
