apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../base]
components: [../../gpu-node]

patches:
  - target: { kind: Job, name: export-models }
    patch: '[{ "op": "replace", "path": "/spec/template/spec/containers/0/args/3", "value": "--target=gpu" }]'
  - target: { kind: HorizontalPodAutoscaler, name: triton }
    patch: |
      - { op: replace, path: /spec/minReplicas, value: 1 }
      - { op: replace, path: /spec/maxReplicas, value: 4 }
