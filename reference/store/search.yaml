# A search of the store: rollcheck fuzz --config search.yaml --operator 'FLAW=primary-first ./'
version: 1
install: [install]
samples: [samples/shop.yaml]
declare:
- {kind: Store, restartLast: db.example.com/role=primary}
