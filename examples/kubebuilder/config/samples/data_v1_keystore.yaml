apiVersion: data.example.com/v1
kind: KeyStore
metadata:
  name: sample
spec:
  replicas: 3
  settings:
    MAX_MEMORY: 64mb
