"""From YAML to the cells of an experiment."""
