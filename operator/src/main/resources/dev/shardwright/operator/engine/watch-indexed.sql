CREATE EVENT TRIGGER shardwright_indexed ON ddl_command_end WHEN TAG IN ('ALTER TABLE', 'ALTER SCHEMA', 'CREATE TRIGGER', 'ALTER INDEX')
EXECUTE FUNCTION shardwright.watch_indexed();
CREATE EVENT TRIGGER shardwright_indexed_drops ON sql_drop EXECUTE FUNCTION shardwright.watch_indexed();
