apiVersion: batch/v1
kind: Job
metadata:
  name: any
spec:
  template:
    metadata:
      labels: { app.kubernetes.io/name: train }
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          envFrom: [{ configMapRef: { name: training } }]
          env:
            - name: VASCULUM_KEY
              valueFrom: { secretKeyRef: { name: vasculum-training, key: VASCULUM_KEY } }
          resources:
            requests: { cpu: "8", memory: 32Gi }
            limits: { cpu: "16", memory: 64Gi }
          volumeMounts:
            - { name: models, mountPath: /data }
            - { name: shared-memory, mountPath: /dev/shm }
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: models }
        - name: shared-memory
          emptyDir: { medium: Memory, sizeLimit: 8Gi }
