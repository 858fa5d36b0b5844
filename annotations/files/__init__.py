"""Reading and writing users' files. Nothing here needs Django or a database."""
