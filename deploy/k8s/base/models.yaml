# Checkpoints, the checklist of names and Triton's model repository. All but your own checkpoints can be made again.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: models
spec:
  accessModes: [ReadWriteMany]
  resources:
    requests: { storage: 100Gi }
---
apiVersion: batch/v1
kind: Job
metadata:
  name: export-models
spec:
  ttlSecondsAfterFinished: 60 # so that the next apply runs it again
  template:
    metadata:
      labels: { app.kubernetes.io/name: export-models }
    spec:
      restartPolicy: OnFailure
      containers:
        - name: main
          image: vasculum-models
          args: [models, export, /data/triton, --target=onnxruntime]
          envFrom: [{ configMapRef: { name: settings } }]
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { cpu: "4", memory: 6Gi }
          volumeMounts: [{ name: models, mountPath: /data }]
      volumes:
        - name: models
          persistentVolumeClaim: { claimName: models }
