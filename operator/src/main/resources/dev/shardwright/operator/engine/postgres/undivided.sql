-- A shard's tables that have no shard key to divide or to merge their rows by, less those of which any copy will do.
SELECT oid::regclass FROM pg_class
WHERE oid >= 16384 AND relkind = 'r' AND relpersistence = 'p' AND relnamespace <> 'shardwright'::regnamespace
  AND oid NOT IN (SELECT conrelid FROM pg_constraint WHERE conname = 'shardwright_shard'
                  UNION ALL SELECT relid FROM shardwright.copy
                  UNION ALL SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'e')
  AND strpos(coalesce(obj_description(coalesce(pg_partition_root(oid), oid), 'pg_class'), ''), 'shardwright: keep any copy') = 0
  -- The histories of well-known migration tools.
  AND relname !~ '^(flyway_schema_history|databasechangelog(lock)?|schema_migrations|ar_internal_metadata|django_migrations|alembic_version|goose_db_version|knex_migrations(_lock)?|_prisma_migrations|__EFMigrationsHistory)$'
