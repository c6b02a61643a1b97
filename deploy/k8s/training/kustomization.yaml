# Apply when a collection is loaded. Each job resumes from its last checkpoint after an eviction.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vasculum
resources: [jobs.yaml]
components: [../restricted, ../gpu-node]

patches:
  - path: training-pod.yaml
    target: { kind: Job }

configMapGenerator:
  - name: training
    literals: [COLLECTION=main, VASCULUM_URL=http://gateway:8000]
