apiVersion: example.com/v1
kind: Cache
metadata: {name: demo}
spec:
  replicas: 3
  settings: {EVICTION: lru}
  template:
    spec:
      containers:
      - {name: cache, image: "example.com/cache:1", resources: {limits: {cpu: "1"}}}
