# For CREATE TABLE payments (user_id bigint, id bigint, reference text, PRIMARY KEY (user_id, id)), beside the tables of
# either quickstart: time-ordered ids, and look-ups by a reference alone.
apiVersion: shardwright.dev/v1alpha1
kind: DistributedTable
metadata: {name: payments}
spec: {cluster: shop, table: public.payments, shardKey: user_id, colocateWith: users, snowflakeId: id}
---
apiVersion: shardwright.dev/v1alpha1
kind: GlobalIndex
metadata: {name: payments-by-reference}
spec: {cluster: shop, distributedTable: payments, column: reference}
