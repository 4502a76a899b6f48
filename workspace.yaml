# The code location. It serves the workspace that MATCHDB_DATA names.
load_from:
  - python_module:
      module_name: matchdb_assets.orchestration.definitions
      location_name: matchdb
