"""The stated limits. Past one, evalkit refuses quickly and says which."""

MIB = 1024 * 1024

MAX_REPLY_BYTES = 16 * MIB
MAX_SPEC_BYTES = 16 * MIB
MAX_DATASET_BYTES = 512 * MIB
MAX_UNZIPPED_BYTES = 4096 * MIB
MAX_LOG_BYTES = 10 * MIB
MAX_NESTING = 100
MAX_YAML_ALIAS_NODES = 1_000_000
# Rows in succession on which the agent's provider rejects the key, or stays down, before the run stops.
MAX_ROWS_REFUSED = 3
MAX_ROWS_UNAVAILABLE = 16
MAX_POOLED_RUNS = 4
MAX_WORKERS = 32
MIN_LOAD_SECONDS = 60.0
REGEX_SECONDS = 1.0
RETRY_SECONDS = 60.0
