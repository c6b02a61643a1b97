apiVersion: apps/v1
kind: Deployment
metadata:
  name: search
  labels: { app.kubernetes.io/component: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: search }
  template:
    metadata:
      labels: { app.kubernetes.io/name: search, app.kubernetes.io/component: service }
    spec:
      containers:
        - name: main
          image: vasculum-search
          args: [serve, search, --host=0.0.0.0, --port=8000]
          env:
            - name: VASCULUM_QDRANT_API_KEY
              valueFrom: { secretKeyRef: { name: vasculum, key: VASCULUM_QDRANT_API_KEY } }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "4", memory: 6Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: search
spec:
  selector: { app.kubernetes.io/name: search }
  ports: [{ name: http, port: 8000, targetPort: http }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: search
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: search }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: search
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: search }
