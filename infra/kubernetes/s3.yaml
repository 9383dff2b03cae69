apiVersion: v1
kind: Service
metadata: {name: s3, namespace: weftscan}
spec:
  selector: {app: s3}
  ports: [{port: 8333}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: s3, namespace: weftscan}
spec:
  serviceName: s3
  selector:
    matchLabels: {app: s3}
  template:
    metadata:
      labels: {app: s3}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # they would set MLFLOW_PORT and the like to addresses
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: seaweedfs
          image: chrislusf/seaweedfs:4.18
          command: [weed, server]
          args:
            - -dir=/data
            # The master, volume and filer ask for no key, so they listen on loopback alone.
            - -ip=127.0.0.1
            - -ip.bind=127.0.0.1
            - -master.telemetry=false
            - -master.volumeSizeLimitMB=1024
            - -volume.max=200
            - -s3
            - -s3.ip.bind=0.0.0.0
            - -s3.port.iceberg=0
            - -s3.config=/etc/s3/s3.json
          readinessProbe:
            tcpSocket: {port: 8333}
          resources:
            requests: {cpu: 200m, memory: 512Mi}
            limits: {memory: 4Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: keys, mountPath: /etc/s3, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - {name: keys, secret: {secretName: s3}}
        - {name: scratch, emptyDir: {}}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 200Gi}}
