# A cluster in two regions, with a pool that is kept for one customer. The other files here place its tables.
apiVersion: shardwright.dev/v1alpha1
kind: ShardCluster
metadata: {name: shop}
spec:
  engine: Postgres
  coordinator:
    storage: {size: 1Gi}
  workerPools:
    - name: main
      workers: 2
      nodeSelector: {topology.kubernetes.io/region: us-east-1}
      storage: {size: 1Gi}
    - name: eu
      workers: 1
      dedicated: true
      nodeSelector: {topology.kubernetes.io/region: eu-central-1}
      storage: {size: 1Gi}
    - name: acme
      workers: 1
      dedicated: true
      storage: {size: 1Gi}
  bootstrap:
    sql: [{configMap: schema, key: init.sql}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: schema}
data:
  init.sql: |
    CREATE TABLE labels (id int PRIMARY KEY);
    INSERT INTO labels VALUES (1);
    CREATE TABLE customers (country text, id bigserial, note text, PRIMARY KEY (country, id));
    CREATE TABLE documents (tenant bigint, id bigserial, note text, label int DEFAULT 1 REFERENCES labels, PRIMARY KEY (tenant, id));
    CREATE TABLE readings (sensor bigint, id bigserial, note text, PRIMARY KEY (sensor, id));
---
apiVersion: shardwright.dev/v1alpha1
kind: ReferenceTable
metadata: {name: labels}
spec: {cluster: shop, table: public.labels}
