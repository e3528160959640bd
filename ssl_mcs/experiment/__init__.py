"""From a config to tasks, through an executor, to stored records and one long table."""
