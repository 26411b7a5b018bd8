version: 1
releases:
- v1.4.0
- {name: new, command: bin/manager --fast, install: [deploy], deployment: op/main}
install: [//config/default]
deployment: op
samples: [../samples]
state: dump.yaml
scenarios: [stories]
kubernetes: 1.30
noRollback: true
quietPeriod: 2s
checks: [crash]
declare:
- {kind: App, maxUnavailable: 1}
waive:
- {check: crash, reason: known}
