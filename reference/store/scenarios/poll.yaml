# A change of the user's Secret, which STYLE=poll notices only at its next sync.
version: 1
declare:
- {kind: Store, restartsOnConfig: true}
steps:
- release: current
- apply: ../samples/shop.yaml
- patch: {object: Secret/backup, merge: {stringData: {BACKUP_KEY: second-key}}}
