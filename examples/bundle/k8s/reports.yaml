apiVersion: reports.example.com/v1
kind: Report
metadata:
  name: revenue
spec:
  schedule: 0 2 * * *
  settingsRef: {name: settings}
---
apiVersion: reports.example.com/v1
kind: Report
metadata:
  name: refunds
spec:
  schedule: 30 2 * * *
  settingsRef: {name: settings}
