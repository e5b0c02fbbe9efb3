# The least that this stack's two identities need. An administrator applies it once.
# For each kind that you add to the program, add it to both roles.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: platform-preview, namespace: argocd}
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, appprojects]
    verbs: [get, list]
  # Argo CD's settings, which some checks consult.
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list]
  # By name, since `list` would show every Secret in the namespace, Argo CD's own keys included.
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [cart-repository]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: platform-deploy, namespace: argocd}
rules:
  - apiGroups: [argoproj.io]
    resources: [applications, appprojects]
    verbs: [get, list, watch, create, patch, delete]
  - apiGroups: [""]
    resources: [configmaps]
    verbs: [list]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [cart-repository]
    verbs: [get, patch, delete]
  # RBAC cannot limit `create` by name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
# The UID of kube-system tells this cluster from any other.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: platform-cluster-identity}
rules:
  - apiGroups: [""]
    resources: [namespaces]
    resourceNames: [kube-system]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: platform-preview, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: platform-preview}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: platform-preview}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: platform-deploy, namespace: argocd}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: platform-deploy}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: platform-deploy}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: platform-cluster-identity}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: platform-cluster-identity}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: platform-preview}
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: platform-deploy}
