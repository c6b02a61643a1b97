apiVersion: apps/v1
kind: Deployment
metadata:
  name: label-reader
  labels: { app.kubernetes.io/component: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: label-reader }
  template:
    metadata:
      labels: { app.kubernetes.io/name: label-reader, app.kubernetes.io/component: service }
    spec:
      containers:
        - name: main
          image: vasculum-label-reader
          args: [serve, label-reader, --host=0.0.0.0, --port=8000]
          resources:
            requests: { cpu: "2", memory: 2Gi }
            limits: { cpu: "4", memory: 6Gi }
          volumeMounts: [{ name: models, mountPath: /data }]
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: models }
---
apiVersion: v1
kind: Service
metadata:
  name: label-reader
spec:
  selector: { app.kubernetes.io/name: label-reader }
  ports: [{ name: http, port: 8000, targetPort: http }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: label-reader
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: label-reader }
  minReplicas: 2
  maxReplicas: 24
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: label-reader
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: label-reader }
