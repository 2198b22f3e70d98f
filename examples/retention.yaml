# Keeps 90 days of events. Nothing is removed until confirm has the token from the table's status.
apiVersion: shardwright.dev/v1alpha1
kind: DistributedTable
metadata: {name: events}
spec:
  cluster: shop
  table: events
  shardKey: user_id
  retention:
    column: created_at
    age: 90d
    schedule: "0 3 * * *"
    timeZone: Europe/Berlin
    # confirm: 90d-5c1f0e7a9b3d2468
