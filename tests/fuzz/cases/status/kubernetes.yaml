apiVersion: batch/v1
kind: Job
metadata: {name: a, namespace: team, uid: u, creationTimestamp: "2026-01-02T03:04:05Z"}
spec: {completionMode: Indexed, completions: 4}
status:
  completedIndexes: 0,2-3
  failedIndexes: "1"
  conditions: [{type: Failed, status: "True", reason: FailedIndexes, lastTransitionTime: "2026-01-02T03:05:00Z"}]
---
apiVersion: v1
kind: Pod
metadata:
  name: a-1
  namespace: team
  labels: {job-name: a, controller-uid: u}
  annotations: {batch.kubernetes.io/job-completion-index: "1"}
status:
  phase: Failed
  startTime: "2026-01-02T03:04:06Z"
  containerStatuses: [{name: main, state: {terminated: {exitCode: 137, reason: OOMKilled}}}]
