# Puts Triton and the training jobs on the GPU node pool, with one GPU each.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - target: { kind: Deployment|Job, name: triton|train-.* }
    patch: |
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: any
      spec:
        template:
          spec:
            nodeSelector: { nvidia.com/gpu.present: "true" }
            tolerations: [{ key: nvidia.com/gpu, operator: Exists, effect: NoSchedule }]
            containers:
              - name: main
                resources:
                  limits: { nvidia.com/gpu: 1 }
