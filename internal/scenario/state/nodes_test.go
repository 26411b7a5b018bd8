package state

import (
	"maps"
	"testing"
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

func TestANodeSuitsItsPodsAndTheirVolumes(t *testing.T) {
	const nodeWithoutZone = "---\n{apiVersion: v1, kind: Node, metadata: {name: worker, uid: '3', labels: {disk: ssd}}}"
	want := map[string]string{"disk": "ssd", "pool": "databases", "topology.kubernetes.io/zone": "west"}
	for _, dump := range []string{dumpWithoutNodes, dumpWithoutNodes + nodeWithoutZone} {
		if nodes := read(t, dump).Nodes(); len(nodes) != 1 || nodes[0].Zone != "west" || !maps.Equal(nodes[0].Labels, want) {
			t.Errorf("got %+v", nodes)
		}
	}
}
