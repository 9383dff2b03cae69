# In Kubeflow's multi-user mode, whoever starts a run needs the right to use its account. For a
# schedule that is Kubeflow's controller. Bind the role to people too, as docs/kubeflow.md shows.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: weftscan-use}
rules:
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [weftscan]
    verbs: [use]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: weftscan-use}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: weftscan-use}
subjects: [{kind: ServiceAccount, name: ml-pipeline-scheduledworkflow, namespace: kubeflow}]
