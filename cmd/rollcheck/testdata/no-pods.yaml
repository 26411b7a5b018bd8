version: 1
steps:
- release: v3
