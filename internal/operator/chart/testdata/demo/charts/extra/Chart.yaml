apiVersion: v2
name: extra
version: 1.0.0
