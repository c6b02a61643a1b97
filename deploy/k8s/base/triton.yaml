apiVersion: apps/v1
kind: Deployment
metadata:
  name: triton
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: triton }
  template:
    metadata:
      labels: { app.kubernetes.io/name: triton }
    spec:
      containers:
        - name: main
          image: vasculum-triton
          # It picks up what the export job writes. Connections end now and then, so that new replicas get their share.
          args: [--model-control-mode=poll, --repository-poll-secs=30, --grpc-max-connection-age=60000]
          ports:
            - { name: http, containerPort: 8000 }
            - { name: grpc, containerPort: 8001 }
            - { name: metrics, containerPort: 8002 }
          startupProbe:
            httpGet: { path: /v2/health/live, port: http }
            failureThreshold: 90
          livenessProbe:
            httpGet: { path: /v2/health/live, port: http }
            timeoutSeconds: 10
          readinessProbe:
            httpGet: { path: /v2/health/ready, port: http }
            timeoutSeconds: 10
          resources:
            requests: { cpu: "4", memory: 4Gi }
            limits: { cpu: "8", memory: 16Gi }
          volumeMounts:
            - { name: models, mountPath: /data, readOnly: true }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: models }
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 2Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: triton
spec:
  selector: { app.kubernetes.io/name: triton }
  ports: [{ name: grpc, port: 8001, targetPort: grpc }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: triton
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: triton }
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: triton
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: triton }
