# European customers stay in Europe. Adding a country to the list plans a split, and then a merge.
apiVersion: shardwright.dev/v1alpha1
kind: DistributedTable
metadata: {name: customers}
spec:
  cluster: shop
  table: public.customers
  shardKey: country
  strategy: List
  lists:
    - {values: [de, fr], pools: [eu]}
    - {default: true}
