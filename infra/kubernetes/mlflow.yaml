apiVersion: v1
kind: Service
metadata: {name: mlflow, namespace: weftscan}
spec:
  selector: {app: mlflow}
  ports: [{port: 5000}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mlflow, namespace: weftscan}
spec:
  selector:
    matchLabels: {app: mlflow}
  template:
    metadata:
      labels: {app: mlflow}
    spec:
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
        - name: mlflow
          image: weftscan-mlflow
          envFrom:
            - configMapRef: {name: mlflow-settings}
            - secretRef: {name: mlflow}
          readinessProbe:
            httpGet: {path: /health, port: 5000}
          resources:
            requests: {cpu: 200m, memory: 1Gi}
            limits: {memory: 3Gi}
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
