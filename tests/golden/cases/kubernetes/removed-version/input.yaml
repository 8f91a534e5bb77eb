apiVersion: v1
kind: ServiceAccount
metadata: {name: reporter}
---
apiVersion: batch/v1beta1
kind: CronJob
metadata: {name: report}
