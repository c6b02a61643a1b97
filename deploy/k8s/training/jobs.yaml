apiVersion: batch/v1
kind: Job
metadata:
  name: train-simclr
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
spec:
  template:
    spec:
      containers:
        - name: main
          image: vasculum-train
          args: [train, donut, --collection=$(COLLECTION), --out=/data/donut]
