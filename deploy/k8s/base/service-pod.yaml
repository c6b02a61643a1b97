# What the pods of the four services share.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 75
      containers:
        - name: main
          ports: [{ name: http, containerPort: 8000 }]
          envFrom: [{ configMapRef: { name: settings } }]
          env:
            - name: VASCULUM_CLUSTER_TOKEN
              valueFrom: { secretKeyRef: { name: vasculum, key: VASCULUM_CLUSTER_TOKEN } }
          lifecycle:
            preStop: { sleep: { seconds: 5 } } # until the Service has stopped sending requests here
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 150
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 10
