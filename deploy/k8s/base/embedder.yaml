apiVersion: apps/v1
kind: Deployment
metadata:
  name: embedder
  labels: { app.kubernetes.io/component: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: embedder }
  template:
    metadata:
      labels: { app.kubernetes.io/name: embedder, app.kubernetes.io/component: service }
    spec:
      containers:
        - name: main
          image: vasculum-embedder
          args: [serve, embedder, --host=0.0.0.0, --port=8000]
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { cpu: "4", memory: 4Gi }
          volumeMounts: [{ name: models, mountPath: /data }]
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: models }
---
apiVersion: v1
kind: Service
metadata:
  name: embedder
spec:
  selector: { app.kubernetes.io/name: embedder }
  ports: [{ name: http, port: 8000, targetPort: http }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: embedder
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: embedder }
  minReplicas: 2
  maxReplicas: 12
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: embedder
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: embedder }
