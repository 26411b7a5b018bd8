# A guest may not do this without --allow-nodes.
version: 1
steps:
- drain: node-b
