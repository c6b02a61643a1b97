apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  labels: { app.kubernetes.io/component: service }
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: gateway }
  template:
    metadata:
      labels: { app.kubernetes.io/name: gateway, app.kubernetes.io/component: service }
    spec:
      containers:
        - name: main
          image: vasculum-gateway
          args: [serve, gateway, --host=0.0.0.0, --port=8000]
          env:
            - name: VASCULUM_ADMIN_KEY
              valueFrom: { secretKeyRef: { name: vasculum, key: VASCULUM_ADMIN_KEY } }
            - name: VASCULUM_DATABASE_URL
              valueFrom: { secretKeyRef: { name: vasculum, key: VASCULUM_DATABASE_URL } }
            - name: AWS_ACCESS_KEY_ID
              valueFrom: { secretKeyRef: { name: vasculum, key: AWS_ACCESS_KEY_ID } }
            - name: AWS_SECRET_ACCESS_KEY
              valueFrom: { secretKeyRef: { name: vasculum, key: AWS_SECRET_ACCESS_KEY } }
          resources:
            requests: { cpu: 500m, memory: 1Gi }
            limits: { cpu: "4", memory: 4Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: gateway
spec:
  selector: { app.kubernetes.io/name: gateway }
  ports: [{ name: http, port: 8000, targetPort: http }]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: gateway
spec:
  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: gateway }
  minReplicas: 2
  maxReplicas: 6
  metrics:
    - type: Resource
      resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: gateway
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: gateway }
