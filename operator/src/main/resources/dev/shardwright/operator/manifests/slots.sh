# shellcheck shell=bash
# Runs beside PostgreSQL, and sees to its logical slots through failovers, whether or not the operator runs.
#
# A primary sends a failover slot's changes only once the synchronous standby has them, or a subscriber could get ahead
# of the next primary. That standby is the one that Patroni names, connected or not, since it may still be promoted.
# Patroni names it two seconds before it lets it be promoted, so two looks a second are in time. In strict mode with
# no standby it names *, which a subscriber would match, so those are held up then too.
#
# A former primary's own slots would keep WAL, and stop the new primary's from being copied under the same names. They
# go only once it streams, because a primary that has crashed also starts as a standby, and then needs them again.
export PGOPTIONS='-c log_min_duration_statement=-1 -c log_statement=none -c statement_timeout=0'

chores=$(
  cat <<'SQL'
PREPARE chores AS
SELECT unnest(ARRAY[format('ALTER SYSTEM SET synchronized_standby_slots = %L', wanted), 'SELECT pg_reload_conf()'])
FROM (SELECT coalesce(min(slot_name::text), '') AS wanted FROM pg_replication_slots
      WHERE slot_type = 'physical' AND NOT pg_is_in_recovery()
        AND translate(current_setting('synchronous_standby_names'), '-."', '__') IN (slot_name, '*')) standby
WHERE wanted <> current_setting('synchronized_standby_slots')
UNION ALL
SELECT format('SELECT pg_drop_replication_slot(%L)', slot_name) FROM pg_replication_slots
WHERE slot_type = 'logical' AND NOT synced AND NOT active AND EXISTS (SELECT FROM pg_stat_wal_receiver WHERE status = 'streaming');
SQL
)

replicated() { [[ -e $PGDATA/standby.signal ]] || compgen -G "$PGDATA/pg_replslot/${PATRONI_SCOPE//-/_}_[0-9]" >/dev/null; }

while true; do
  if replicated && pg_isready --quiet --host /var/run/postgresql --username postgres; then
    { echo "$chores" && yes 'EXECUTE chores \gexec \\ SELECT pg_sleep(0.5);'; } |
      psql --no-psqlrc --quiet --output /dev/null --set ON_ERROR_STOP=1 --host /var/run/postgresql \
        'user=postgres dbname=postgres application_name=shardwright_slots' || true
  fi
  sleep 1
done
