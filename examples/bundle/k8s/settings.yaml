apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  annotations:
    kapp.k14s.io/versioned: ""
    kapp.k14s.io/num-versions: "3"
data:
  CURRENCY: EUR
  FISCAL_YEAR_START: 2026-04-01
