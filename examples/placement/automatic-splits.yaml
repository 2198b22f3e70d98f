# A range that grows too large is split at its median, and its halves merge again once they are small.
# These sizes are for trying it out: in production, think of tens of GiB.
apiVersion: shardwright.dev/v1alpha1
kind: DistributedTable
metadata: {name: readings}
spec:
  cluster: shop
  table: public.readings
  shardKey: sensor
  strategy: Range
  ranges: [{from: 0, to: 1000}]
  maxShardSize: 8Mi
  minShardSize: 2Mi
