# weftscan never calls Kubernetes. These rights are for Kubeflow's and Argo's helpers in its pods.
apiVersion: v1
kind: ServiceAccount
metadata: {name: weftscan}
imagePullSecrets: [{name: weftscan-registry}]  # only a private registry needs it to exist
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: weftscan}
rules:
  - apiGroups: [argoproj.io]  # a pod reports its result
    resources: [workflowtaskresults]
    verbs: [create, patch]
  - apiGroups: [""]  # the launcher finds the artifact store
    resources: [configmaps]
    resourceNames: [kfp-launcher]
    verbs: [get]
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [mlpipeline-minio-artifact]
    verbs: [get]
  - apiGroups: [""]  # and reads its own pod
    resources: [pods]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: weftscan}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: weftscan}
subjects: [{kind: ServiceAccount, name: weftscan}]
