# A plan or a state starts with one of these keys, as it is written or with its keys sorted.
first_keys: [format_version, applyable, checks, complete, configuration, version, serial, check_results, lineage, meta,
  encrypted_data, key_provider]

# Providers show plain digests of sensitive values, against which guesses could be tested. These are hidden in every
# resource that has a sensitive value.
digests:
  - '^(?:[0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})$'
  - '^(?:[A-Za-z0-9+/]{43}=|[A-Za-z0-9+/]{22}==|[A-Za-z0-9+/]{86}==)$'

# Where the files do not mark all of a run's secrets, an error keeps only a summary of this form, and these phrases.
safe_summaries:
  - '^[A-Za-z][a-z-]{0,13}(?: [a-z-]{1,14}){1,9}$'
safe_phrases:
  - 'exit status \d{1,3}\b'
  - '(?:StatusCode|[Ss]tatus [Cc]ode|Error|HTTP)[:= ]+[45]\d\d\b'
  - '\b(?:[A-Z][a-z]{1,12}){0,5}(?:Exception|Denied|Exceeded|NotFound|Exists|InUse|Forbidden|Unauthorized)\b'
  - '(?:is|not) a directory|no such file or directory|permission denied|no space left on device|read-only file system'
  - 'connection refused|no such host|i/o timeout|context (?:deadline exceeded|canceled)|signal: (?:killed|interrupt)'

# For `askgot apply`. These flags may have their value as the next word.
flags_with_value: [var, var-file, target, target-file, exclude, exclude-file, replace, state, state-out, backup,
  parallelism, lock-timeout, deprecation]
# These go with the apply of a saved plan too.
flags_of_apply: [lock, lock-timeout, parallelism, state, state-out, backup]
# These do not go with a plan.
flags_of_apply_alone: [auto-approve, state-out, backup]
