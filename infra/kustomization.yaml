# kubectl apply -k infra. docs/kubeflow.md says what comes first: the images and the secrets.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - kubernetes/namespace.yaml
  - kubernetes/postgres.yaml
  - kubernetes/s3.yaml
  - kubernetes/mlflow.yaml
  - kubernetes/prepare.yaml
  - kubernetes/network.yaml
  - kubernetes/runner
images:
  - name: weftscan-mlflow
    newName: weftscan  # your REPOSITORY
    newTag: 0.2.0-mlflow  # as `make push` pushed it
configMapGenerator:
  - name: mlflow-settings
    namespace: weftscan
    envs: [mlflow.env]
  - name: mlflow-files
    namespace: weftscan
    files: [mlflow-auth.ini, prepare.py]
