package state

import (
	"maps"
	"testing"
	"testing/fstest"

	"github.com/rollcheck/rollcheck/internal/base/manifest"
)

const dumpWithoutNodes = `
apiVersion: v1
kind: Pod
metadata: {name: db-0, namespace: default, uid: "1"}
spec:
  nodeName: worker
  nodeSelector: {disk: ssd}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions:
          - {key: topology.kubernetes.io/zone, operator: In, values: [east, west]}
          - {key: pool, operator: In, values: [databases]}
          - {key: spot, operator: DoesNotExist}
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
  containers: [{name: db, image: db}]
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk, uid: "2"}
spec:
  claimRef: {namespace: default, name: data}
  nodeAffinity:
    required:
      nodeSelectorTerms: [{matchExpressions: [{key: topology.kubernetes.io/zone, operator: In, values: [west]}]}]
`

func TestANodeThatWasNotDumpedSuitsItsPods(t *testing.T) {
	s, err := Read(manifest.Files{FS: fstest.MapFS{"dump.yaml": {Data: []byte(dumpWithoutNodes)}}}, "dump.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"disk": "ssd", "pool": "databases", "topology.kubernetes.io/zone": "west"}
	if nodes := s.Nodes(); len(nodes) != 1 || nodes[0].Zone != "west" || !maps.Equal(nodes[0].Labels, want) {
		t.Errorf("got %+v", nodes)
	}
}
