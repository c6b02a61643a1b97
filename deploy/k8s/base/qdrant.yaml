apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: qdrant
spec:
  serviceName: qdrant-peers
  replicas: 3
  podManagementPolicy: Parallel # one peer alone never becomes ready
  selector:
    matchLabels: { app.kubernetes.io/name: qdrant }
  template:
    metadata:
      labels: { app.kubernetes.io/name: qdrant }
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: qdrant }
      containers:
        - name: main
          image: qdrant/qdrant:v1.21.0-unprivileged
          command: [bash, -c]
          args:
            - |
              [ "$HOSTNAME" = qdrant-0 ] || join="--bootstrap http://qdrant-0.qdrant-peers:6335"
              exec ./qdrant $join --uri "http://$HOSTNAME.qdrant-peers:6335"
          env:
            - { name: QDRANT__CLUSTER__ENABLED, value: "true" }
            - { name: QDRANT__TELEMETRY_DISABLED, value: "true" }
            - { name: QDRANT_INIT_FILE_PATH, value: /tmp/initialized }
            - name: QDRANT__SERVICE__API_KEY
              valueFrom: { secretKeyRef: { name: vasculum, key: VASCULUM_QDRANT_API_KEY } }
          ports:
            - { name: http, containerPort: 6333 }
            - { name: peers, containerPort: 6335 }
          startupProbe:
            httpGet: { path: /livez, port: http }
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /livez, port: http }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 10
          resources:
            requests: { cpu: "1", memory: 4Gi }
            limits: { cpu: "4", memory: 12Gi }
          volumeMounts:
            - { name: storage, mountPath: /qdrant/storage, subPath: storage }
            - { name: storage, mountPath: /qdrant/snapshots, subPath: snapshots }
  volumeClaimTemplates:
    - metadata: { name: storage }
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 100Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: qdrant
spec:
  selector: { app.kubernetes.io/name: qdrant }
  ports: [{ name: http, port: 6333, targetPort: http }]
---
apiVersion: v1
kind: Service
metadata:
  name: qdrant-peers
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: { app.kubernetes.io/name: qdrant }
  ports: [{ name: peers, port: 6335, targetPort: peers }]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: qdrant
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: qdrant }
