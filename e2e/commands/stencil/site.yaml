apiVersion: example.com/v1
kind: Site
metadata: {name: shop}
spec: {replicas: 2}
