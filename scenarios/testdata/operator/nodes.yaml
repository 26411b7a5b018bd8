# A group waits for its zone, and follows a claim that is made anew.
version: 1
steps:
- release: v3
- apply: ../set.yaml
- lose: node-a
- restore: node-a
- drain: node-b
- restore: node-b
- expect: {count: 6, ready: 6}
- delete: PersistentVolumeClaim/demo-0-leader-0-data
- kill: demo-0-leader-0
- expect: {count: 6, ready: 6, disrupted: 1}
