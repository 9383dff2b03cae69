# A patch for Kubeflow's API server, which refuses runs under any account that it doesn't list:
#   kubectl -n kubeflow patch deployment ml-pipeline --patch-file infra/kubernetes/allow-account.yaml
# It replaces the list, so add any names that yours already has, with commas.
apiVersion: apps/v1
kind: Deployment
metadata: {name: ml-pipeline}
spec:
  template:
    spec:
      containers:
        - name: ml-pipeline-api-server
          env: [{name: ALLOWEDSERVICEACCOUNTS, value: weftscan}]
