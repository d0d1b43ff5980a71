"""Alembic's entry point: migrate within the transaction that `storage.connection` has begun."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
