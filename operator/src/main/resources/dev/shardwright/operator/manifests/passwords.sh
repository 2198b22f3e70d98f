# shellcheck shell=bash
# Sourced by the shell that then becomes Patroni. Writes Patroni's configuration to /tmp/patroni, and keeps it and the
# two roles in step with the mounted passwords. The pod does that itself, because it needs no password to log in: so a
# volume that has missed a rotation still opens.
read_passwords() {
  local mounted=/etc/shardwright/passwords
  superuser=$(<$mounted/superuser-password) replication=$(<$mounted/replication-password) api=$(<$mounted/patroni-password)
  passwords="$superuser $replication $api"
}

write_passwords() (
  umask 077
  mkdir -p /tmp/patroni
  ln -sf /etc/shardwright/config/patroni.yaml /tmp/patroni/
  echo "*:*:*:postgres:$superuser" >/tmp/passwords.new
  mv /tmp/passwords.new /tmp/peers.pgpass
  echo "{restapi: {authentication: {username: patroni, password: '$api'}}, postgresql: {authentication:
    {superuser: {password: '$superuser'}, replication: {password: '$replication'}}}}" >/tmp/passwords.new
  mv /tmp/passwords.new /tmp/patroni/passwords.yaml
)

# psql sends only verifiers. The replicator comes first: until it exists, Patroni is still setting up the superuser.
alter_roles() {
  printf '%s\n' "$replication" "$replication" "$superuser" "$superuser" |
    PGOPTIONS='-c synchronous_commit=local -c default_transaction_read_only=off' \
      psql --no-psqlrc --set ON_ERROR_STOP=1 --host /var/run/postgresql --username postgres \
      --command '\password replicator' --command '\password postgres' postgres &>/dev/null
}

follow_passwords() {
  local written=$passwords altered=
  set +e
  while sleep 1; do
    read_passwords
    [[ $written == "$passwords" ]] || { write_passwords && kill -HUP $$ && written=$passwords; }
    # A standby gets the roles from its primary, and catches up here if it is promoted first.
    [[ $altered == "$passwords" || -e $PGDATA/standby.signal ]] || { alter_roles && altered=$passwords; }
  done
}

read_passwords
write_passwords
follow_passwords &
