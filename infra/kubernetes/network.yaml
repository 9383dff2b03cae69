# Nothing gets in, except as below. `kubectl port-forward` is not subject to these.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: closed, namespace: weftscan}
spec:
  podSelector: {}
  policyTypes: [Ingress]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: postgres, namespace: weftscan}
spec:
  podSelector: {matchLabels: {app: postgres}}
  ingress:
    - from: [{podSelector: {matchLabels: {app: mlflow}}}]
      ports: [{port: 5432}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: mlflow-and-s3, namespace: weftscan}
spec:
  podSelector:
    matchExpressions: [{key: app, operator: In, values: [mlflow, s3]}]
  ingress:
    - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kubeflow}  # as in runner/kustomization.yaml
      ports: [{port: 5000}, {port: 8333}]
