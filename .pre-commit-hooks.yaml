- id: gemmsmith-lint
  name: gemmsmith lint
  description: Checks TensileLite logic, tuning configs and custom-kernel metadata.
  entry: gemmsmith lint
  language: rust
  files: (?i)\.(ya?ml|s)$
  require_serial: true
- id: gemmsmith-fix
  name: gemmsmith lint --fix
  description: Checks the same files, and repairs what can be repaired without loss.
  entry: gemmsmith lint --fix
  language: rust
  files: (?i)\.(ya?ml|s)$
  require_serial: true
