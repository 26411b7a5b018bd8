# One search, shared among eight pods. Put your own image in place of the one below:
# it needs rollcheck, your operator, and a working directory with rollcheck.yaml.
# The pods simulate their clusters, and have no access to the one that they run in.
#
# When the Job is complete, "rollcheck merge /results" in any pod that mounts the
# claim gives the verdict.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rollcheck-results
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: rollcheck-fuzz
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  backoffLimit: 16
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext: {runAsUser: 65532, fsGroup: 65532}
      containers:
      - name: fuzz
        image: example.com/my-operator-fuzz:latest
        # Status 1 is a shard that finished, with findings. After any other failure,
        # such as an eviction, the next pod resumes from the claim.
        command: [sh, -c]
        args:
        - >-
          rollcheck fuzz --duration 1h --keep-going --workers 2 --dir /results
          --seed 1 --shard "$JOB_COMPLETION_INDEX/8" || [ $? = 1 ]
        resources:
          requests: {cpu: "2", memory: 3Gi}
        volumeMounts:
        - {name: results, mountPath: /results}
      volumes:
      - name: results
        persistentVolumeClaim: {claimName: rollcheck-results}
