# What every pod shares: the restricted Pod Security level, a scratch folder, and the images' versions.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component

patches:
  - path: pod.yaml
    target: { kind: Deployment|StatefulSet|Job }

images:
  - { name: vasculum-gateway, newTag: 0.2.0 }
  - { name: vasculum-label-reader, newTag: 0.2.0 }
  - { name: vasculum-embedder, newTag: 0.2.0 }
  - { name: vasculum-search, newTag: 0.2.0 }
  - { name: vasculum-models, newTag: 0.2.0 }
  - { name: vasculum-train, newTag: 0.2.0 }
  - { name: vasculum-triton, newTag: 0.2.0 }
