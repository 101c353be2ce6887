# Dagster loads one asset group for each spec in ./environments. Run its commands from this folder.
load_from:
  - python_module:
      module_name: rota_assets.defs.definitions
      location_name: rota
