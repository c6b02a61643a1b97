apiVersion: batch/v1
kind: Job
metadata:
  name: train-simclr
  labels: { model: simclr }
spec:
  template:
    spec:
      containers:
        - name: main
          image: vasculum-train
          args: [train, simclr, --collection=$(COLLECTION), --out=/data/encoders/simclr]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: train-donut
  labels: { model: donut }
spec:
  template:
    spec:
      containers:
        - name: main
          image: vasculum-train
          args: [train, donut, --collection=$(COLLECTION), --output=/data/donut]
