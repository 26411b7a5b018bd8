# What the store's pods say when it asks them (ASK=http, service or exec). Give it as --config.
version: 1
pods:
- selector: db.example.com/part=data
  exec: [{match: dbctl status, stdout: ok}]
  http: [{port: 7000, path: /status, body: ok}]
