# What the pipeline's pods need, in the namespace where Kubeflow starts them.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: kubeflow  # with Kubeflow's multi-user mode, your profile's
resources: [account.yaml, use.yaml]
configMapGenerator:
  - name: weftscan
    options: {disableNameSuffixHash: true}  # compiled pipelines know it by name
    literals:
      - MLFLOW_TRACKING_URI=http://mlflow.weftscan:5000
      - AWS_ENDPOINT_URL=http://s3.weftscan:8333
