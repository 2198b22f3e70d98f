# Two tenants get a shard group each, on workers that hold nothing else. This works on both engines.
apiVersion: shardwright.dev/v1alpha1
kind: DistributedTable
metadata: {name: documents}
spec: {cluster: shop, table: public.documents, shardKey: tenant, shards: 2}
---
apiVersion: shardwright.dev/v1alpha1
kind: TenantPlacement
metadata: {name: acme}
spec:
  cluster: shop
  distributedTable: documents
  keys: [42, 4200]
  pool: acme
  isolate: true
