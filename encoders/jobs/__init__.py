"""Work that takes time. A job is a list of tasks, and a task is a plain value that any process can carry out."""
