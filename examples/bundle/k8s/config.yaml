apiVersion: kapp.k14s.io/v1alpha1
kind: Config
minimumRequiredVersion: 0.50.0

additionalLabels:
  example.com/team: finance

preflightRules:
- name: PermissionValidation
- name: CRDUpgradeSafety

# An autoscaler sizes the runner, and whoever is on call may pause a report.
rebaseRules:
- path: [spec, replicas]
  type: copy
  sources: [existing, new]
  resourceMatchers:
  - apiGroupKindMatcher: {apiGroup: apps, kind: Deployment}
- path: [spec, paused]
  type: copy
  sources: [new, existing]
  resourceMatchers: &reports
  - apiGroupKindMatcher: {apiGroup: reports.example.com, kind: Report}

# A Report names its settings, so it follows each new version as the runner does.
templateRules:
- resourceMatchers:
  - apiVersionKindMatcher: {apiVersion: v1, kind: ConfigMap}
  affectedResources:
    objectReferences:
    - path: [spec, settingsRef]
      resourceMatchers: *reports

# Reports come once the runner is ready, and go while it is still there to clean up after them.
changeGroupBindings:
- name: example.com/runner
  resourceMatchers:
  - kindNamespaceNameMatcher: {kind: Deployment, namespace: reports, name: runner}
changeRuleBindings:
- rules:
  - upsert after upserting example.com/runner
  - delete before deleting example.com/runner
  resourceMatchers: *reports
