apiVersion: batch/v1
kind: Job
metadata: {name: prepare, namespace: weftscan}
spec:
  backoffLimit: 10  # it fails until the servers are up
  ttlSecondsAfterFinished: 600  # a job can't be edited, so it must be gone before the next apply
  template:
    metadata:
      labels: {app: prepare}
    spec:
      restartPolicy: OnFailure
      imagePullSecrets: [{name: weftscan-registry}]  # only a private registry needs it to exist
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would set MLFLOW_PORT and the like to addresses
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: prepare
          image: weftscan-mlflow
          command: [python, /etc/weftscan/prepare.py]
          env:
            - {name: AWS_ENDPOINT_URL, value: "http://s3:8333"}
            - {name: MLFLOW_TRACKING_URI, value: "http://mlflow:5000"}
          envFrom: [{secretRef: {name: setup}}]
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: files, mountPath: /etc/weftscan, readOnly: true}
            - {name: scratch, mountPath: /scratch}
      volumes:
        - {name: files, configMap: {name: mlflow-files}}
        - {name: scratch, emptyDir: {}}
